package dev.cubby.cli.agent;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.DueReports;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Supervision;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the server how the session stands, and queues the reports that are due. */
final class Liaison {
  private final Session session;
  private final Supplier<CubbyClient> opener;
  private @Nullable CubbyClient client;
  private List<DueReports.Due> due = List.of();

  Liaison(Session session, Supplier<CubbyClient> opener) {
    this.session = session;
    this.opener = opener;
  }

  static Supervision supervision(
      Setup setup, Journal journal, int attempt, List<Supervision.Delivery> deliveries) {
    Supervision.State state =
        journal.stopped
            ? Supervision.State.STOPPED
            : journal.current().filter(turn -> turn.state().blocks()).isPresent()
                ? Supervision.State.BLOCKED
                : Supervision.State.ACTIVE;
    return new Supervision(
        setup.conversation(),
        setup.provider().label(),
        journal.nativeId,
        setup.acceptsGuests(),
        state,
        attempt,
        deliveries);
  }

  /** As of the last exchange. */
  List<DueReports.Due> due() {
    return due;
  }

  /** Returns false if the server was not reached; the journal then says why. */
  boolean exchange(int attempt) throws IOException {
    Journal journal = session.journal();
    List<Supervision.Delivery> deliveries =
        due.stream()
            .flatMap(report ->
                journal
                    .of(report.reportId())
                    .map(turn -> new Supervision.Delivery(report.reportId(), turn.state().delivery))
                    .stream())
            .toList();
    DueReports answer;
    try {
      client = client == null ? opener.get() : client;
      answer = client.inbox().supervise(supervision(session.setup(), journal, attempt, deliveries));
      if (!answer.project().equals(journal.project)) {
        throw new CubbyException(
            ErrorCode.FORBIDDEN,
            "The credential is of another project than the one that the session began in.",
            "Stop the session, and recover it with a credential of that project.");
      }
      due = answer.reports();
    } catch (CubbyException e) {
      if (client != null) {
        client.close();
        client = null; // The server's port or key may be another by the next try.
      }
      session.change(now -> now.trouble = e.getMessage() + " " + e.next());
      return false;
    }
    session.change(now -> {
      now.trouble = null;
      now.held = answer.held();
      due.stream()
          .map(DueReports.Due::reportId)
          .filter(id -> now.of(id).isEmpty())
          .forEach(now::add);
    });
    return true;
  }
}
