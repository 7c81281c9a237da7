package dev.cubby.cli.agent;

import dev.cubby.core.text.Texts;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A session, as its person sees it.
 *
 * @param pid the supervisor's, while there is one
 * @param next what the person has to do, if anything
 */
public record Status(
    String session,
    State state,
    Instant changedAt,
    @Nullable Long pid,
    Provider provider,
    @Nullable String model,
    Permissions permissions,
    String cwd,
    String conversation,
    @Nullable String nativeId,
    @Nullable String trouble,
    @Nullable String next,
    List<Entry> turns) {
  /** A lost one has no supervisor, and was not stopped. */
  public enum State {
    WORKING,
    WAITING,
    FAILED,
    UNCERTAIN,
    LOST,
    STOPPED
  }

  /** One turn. {@code output} is the file of all that the CLI printed. */
  public record Entry(
      int id,
      @Nullable String reportId,
      Turn.State state,
      @Nullable String detail,
      @Nullable String output) {}

  public static Status of(Session session) throws IOException {
    boolean supervised = session.hasSupervisor();
    Journal journal = session.journal();
    Setup setup = session.setup();
    State state =
        !supervised
            ? (journal.stopped ? State.STOPPED : State.LOST)
            : journal
                .current()
                .map(turn ->
                    switch (turn.state()) {
                      case FAILED -> State.FAILED;
                      case UNCERTAIN -> State.UNCERTAIN;
                      case QUEUED, RUNNING, SUCCEEDED, SKIPPED, TAKEN -> State.WORKING;
                    })
                .orElse(State.WAITING);
    String next =
        switch (state) {
          case WORKING, WAITING ->
              journal.held == 0
                  ? null
                  : "Approval is awaited for %s by guests. See `cubby inbox`."
                      .formatted(Texts.count(journal.held, "report"));

          case FAILED, UNCERTAIN ->
              "No turn runs until `cubby agent retry` repeats that one, or with --skip passes over"
                  + " it.";
          case LOST, STOPPED ->
              journal.stopped && journal.trouble != null
                  ? "The server has not heard of the stop. Once it is back, run `cubby agent stop`"
                      + " again."
                  : "No turn begins until `cubby agent recover` starts a supervisor.";
        };
    return new Status(
        session.folder().toString(),
        state,
        session.changedAt(),
        supervised ? journal.pid : null,
        setup.provider(),
        setup.model(),
        setup.permissions(),
        setup.cwd(),
        setup.conversation(),
        journal.nativeId,
        journal.trouble,
        next,
        journal.turns.stream()
            .map(turn ->
                new Entry(
                    turn.id(),
                    turn.reportId(),
                    turn.state(),
                    turn.detail(),
                    turn.attempt() == 0 ? null : session.output(turn.attempt()).toString()))
            .toList());
  }
}
