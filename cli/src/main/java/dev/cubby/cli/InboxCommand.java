package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Feedback;
import dev.cubby.sdk.FeedbackRequest;
import dev.cubby.sdk.Inbox;
import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Review;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "inbox",
    description =
        "List the takeovers, reviews and reports that wait for a person, and the owner's feedback.",
    footer = "  cubby inbox --json")
final class InboxCommand extends ClientCommand {
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    Inbox inbox = cubby.inbox().get();
    Table table = new Table().row("ID", "CREATED", "LINK", "TEXT");
    inbox
        .takeovers()
        .forEach(each ->
            table.row(each.takeoverId(), each.createdAt(), each.takeoverUrl(), each.note()));
    inbox.reviews().stream()
        .filter(each -> each.status() == Review.Status.PENDING)
        .forEach(
            each -> table.row(each.reviewId(), each.createdAt(), each.shareUrl(), each.what()));
    for (Review each : inbox.reviews()) {
      Resume resume = each.resume();
      if (resume != null
          && Set.of(Resume.State.NEEDS_APPROVAL, Resume.State.FAILED, Resume.State.UNCERTAIN)
              .contains(resume.state())) {
        table.row(each.reportId(), each.createdAt(), null, resume.text());
      }
    }
    inbox
        .feedback()
        .forEach(each -> table.row(each.feedbackId(), each.createdAt(), null, each.message()));
    output.print(inbox, table::toString);
    return 0;
  }

  @Command(
      name = "feedback",
      description = "Put a message in the owner's inbox.",
      footer = "  cubby feedback 'The default image lacks jq' --sandbox dev")
  static final class SendFeedback extends ClientCommand {
    @Parameters(paramLabel = "MESSAGE", description = "What is broken or missing.")
    String message = "";

    @Option(names = "--sandbox", paramLabel = "SANDBOX", description = "The one that it is about.")
    @Nullable String sandbox;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Feedback feedback = cubby.inbox().sendFeedback(new FeedbackRequest(message, sandbox));
      output.print(feedback, () -> Printable.line(feedback.feedbackId() + " sent"));
      return 0;
    }
  }
}
