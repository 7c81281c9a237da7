package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Takeover;
import dev.cubby.sdk.TakeoverRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "takeover",
    description = {
      "Ask a person to use a sandbox's screen, and print what they say as they hand back.",
      "Exits 1 if nobody does."
    },
    footer = "  cubby takeover dev 'Please sign in to the shop'")
final class TakeoverCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NOTE",
      description = "What they should do.")
  @Nullable String note;

  @Option(
      names = {"-d", "--detach"},
      description = "Print the link, and return.")
  boolean detach;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Takeover takeover = sandbox.in(cubby).takeover(new TakeoverRequest(note, null, 0.0));
    if (takeover.status() == Takeover.Status.WAITING) {
      if (detach) {
        output.print(takeover, takeover::takeoverUrl);
        return 0;
      }
      Output.remark("Waiting for a person at " + takeover.takeoverUrl());
    }
    while (takeover.status() == Takeover.Status.WAITING) {
      takeover = sandbox.in(cubby).takeover(new TakeoverRequest(null, takeover.takeoverId(), null));
    }
    String text = requireNonNullElse(takeover.message(), Json.name(takeover.status()));
    output.print(takeover, () -> Printable.lines(text));
    return takeover.status() == Takeover.Status.HANDED_BACK ? 0 : 1;
  }
}
