package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ForkResult;
import java.io.IOException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "fork",
    description = {
      "Start sandboxes with the files of another, and print their ids.",
      "They get none of its processes, and it runs on."
    },
    footer = {
      "  cubby fork dev --name try --count 3 && cubby shell try-2",
      "  id=$(cubby fork dev \"$step\")"
    })
final class ForkCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "CHECKPOINT",
      description = CheckpointCommand.REFERENCE_HELP + " Default: the disk as it is now.")
  @Nullable String checkpoint;

  @Option(
      names = {"-n", "--count"},
      paramLabel = "N",
      description = "How many. Default: 1.")
  @Nullable Integer count;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Name them NAME, or NAME-1, NAME-2 and so on. Repeating it gives the same ones.")
  @Nullable String name;

  @Mixin Output output = new Output();

  /** The ids come first, so that none is lost to the caller if one of them then fails to start. */
  @Override
  int run(CubbyClient cubby) throws IOException {
    ForkResult forks = target.in(cubby).fork(new ForkRequest(checkpoint, count, name, null));
    output.print(
        forks,
        () ->
            forks.sandboxes().stream()
                .map(fork -> Printable.line(fork.id()))
                .collect(Collectors.joining("\n")));
    forks.sandboxes().forEach(fork -> SandboxOptions.awaitUsable(cubby, fork));
    return 0;
  }
}
