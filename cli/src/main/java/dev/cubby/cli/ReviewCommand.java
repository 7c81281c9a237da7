package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "review",
    description = "Ask a person to try a sandbox's app or screen.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {ReviewCommand.Ask.class, ReviewCommand.Wait.class, ReviewCommand.Cancel.class},
    footerHeading = "%nExamples:%n",
    footer = "  cubby review ask dev 'Try the new checkout'")
final class ReviewCommand {
  private static final Duration POLL = Duration.ofSeconds(45);

  private ReviewCommand() {}

  @Command(
      name = "ask",
      description = "Ask for a review, and print its id and link.",
      footer = "  cubby review ask dev 'Try the new checkout' --port 3000")
  static final class Ask extends ClientCommand {
    @Mixin SandboxArgument sandbox = new SandboxArgument();

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "WHAT",
        description = "What to try. Default: the sandbox's goal.")
    @Nullable String what;

    @Option(
        names = "--open",
        paramLabel = "WHAT",
        description = "web (an app) or box (the screen). Default: web if there is one.")
    Review.@Nullable Subject open;

    @Option(
        names = "--port",
        paramLabel = "N",
        description = "The app's port. Default: the first web service's.")
    @Nullable Integer port;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Review review = sandbox.in(cubby).review(new ReviewRequest(what, null, open, port, 0.0));
      output.print(review, () -> Printable.line(review.reviewId() + " " + review.shareUrl()));
      if (review.notice() != null) {
        Output.remark(review.notice());
      }
      return 0;
    }
  }

  @Command(
      name = "wait",
      description = "Wait for a review's answer, and print it. Exits 1 unless it is approved.",
      footer = "  cubby review wait \"$id\" && ./deploy")
  static final class Wait extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The review's id.")
    String id = "";

    @Mixin Output output = new Output();

    @Override
    Duration retryFor() {
      return Duration.ofMinutes(1);
    }

    @Override
    int run(CubbyClient cubby) throws IOException {
      Review review;
      do {
        review = cubby.inbox().awaitReview(id, POLL);
      } while (review.status() == Review.Status.PENDING);
      String text =
          review.reportId() == null
              ? Json.name(review.status())
              : cubby.inbox().report(review.reportId()).message();
      output.print(review, () -> Printable.lines(text));
      return review.status() == Review.Status.APPROVED ? 0 : 1;
    }
  }

  @Command(
      name = "cancel",
      description = "Withdraw a review, which ends its link.",
      footer = "  cubby review cancel \"$id\"")
  static final class Cancel extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The review's id.")
    String id = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Review review = cubby.inbox().cancelReview(id);
      output.print(
          review, () -> Printable.line(review.reviewId() + " " + Json.name(review.status())));
      return 0;
    }
  }
}
