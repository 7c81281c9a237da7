package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileClient;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cp",
    customSynopsis = {
      "cubby cp [OPTIONS] PATH... SANDBOX:PATH",
      "   or: cubby cp [OPTIONS] SANDBOX:PATH... PATH"
    },
    description = {
      "Copy files and folders into or out of a sandbox.",
      "As with cp, a source goes inside a target that is a folder, and otherwise takes the target's"
          + " name; FOLDER/. stands for the folder's contents."
    },
    footer = {
      "  cubby cp app dev:",
      "  cubby cp app/. dev:/srv/app",
      "  cubby cp dev:app/dist dev:report.pdf ~/Downloads"
    })
final class CopyCommand extends ClientCommand {
  @Parameters(
      arity = "2..*",
      paramLabel = "PATH",
      description =
          "The sources, then the target. A sandbox's relative paths start where its commands do."
              + " Begin a local name that has a colon with ./")
  List<String> paths = new ArrayList<>();

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "Read and write as this account of the sandbox.")
  @Nullable String user;

  @Option(
      names = {"-r", "-R"},
      description = "Changes nothing: folders are always copied whole.")
  boolean recursive;

  @Mixin Output output = new Output();

  /** One finished copy, and the bytes of content that it moved. */
  record Copied(String path, long size) {}

  @Override
  int run(CubbyClient cubby) throws IOException {
    CopyPath target = CopyPath.parse(paths.getLast());
    List<CopyPath> sources =
        paths.subList(0, paths.size() - 1).stream().map(CopyPath::parse).toList();
    if (sources.stream()
        .anyMatch(source -> (source.sandbox() == null) == (target.sandbox() == null))) {
      throw CubbyException.invalid(
          "cp copies between this computer and a sandbox, so one side must be SANDBOX:PATH and the"
              + " other a local path.",
          "See `cubby cp --help`.");
    }
    for (CopyPath source : sources) {
      Copied copied = copy(cubby, source, target, sources.size() > 1);
      if (output.json) {
        Output.line(Printable.json(copied));
      }
    }
    return 0;
  }

  private Copied copy(CubbyClient cubby, CopyPath source, CopyPath target, boolean oneOfSeveral) {
    String sandbox = requireNonNull(source.sandbox() != null ? source.sandbox() : target.sandbox());
    // Asked first, so that a missing sandbox is not mistaken for a missing path.
    FileClient files = cubby.sandbox(cubby.sandbox(sandbox).status().id()).files().as(user);
    try {
      return source.sandbox() == null
          ? new Upload(files).copy(source, target, oneOfSeveral)
          : new Download(files).copy(source, target, oneOfSeveral);
    } catch (IOException e) {
      throw LocalFailures.of("copy " + source + " to " + target, e);
    } catch (InvalidPathException e) {
      throw new CubbyException(
          ErrorCode.INVALID,
          "This computer cannot name the file " + e.getInput() + ".",
          "Rename it, or use a UTF-8 locale.",
          e);
    }
  }
}
