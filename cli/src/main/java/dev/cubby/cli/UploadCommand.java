package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.UploadLink;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "upload",
    description = {
      "Print a link at which someone with no key can upload once, in a browser or with curl.",
      "In a folder, a zip, tar or tar.gz archive is unpacked, and any other file keeps its name. At"
          + " any other path the upload is stored as it is. For your own files, use `cubby cp`."
    },
    footer = {"  cubby upload dev inbox/", "  curl -T data.csv \"$(cubby upload dev data.csv)\""})
final class UploadCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1",
      paramLabel = "PATH",
      description = "A folder if it ends in / or is one already; else a file.")
  String path = "";

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "Write as this account of the sandbox.")
  @Nullable String user;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    UploadLink link = sandbox.in(cubby).files().as(user).uploadLink(path);
    output.print(link, () -> Printable.line(link.url()));
    return 0;
  }
}
