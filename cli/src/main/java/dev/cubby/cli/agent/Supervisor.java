package dev.cubby.cli.agent;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.DueReports;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Runs a session's turns, one at a time and in order. All that it knows is in the journal, so it
 * may be killed between any two lines.
 */
public final class Supervisor {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final int TICKS_PER_EXCHANGE = 8;

  private final Session session;
  private final Attempts attempts;
  private final Liaison liaison;

  public Supervisor(Session session, Supplier<CubbyClient> opener) {
    this.session = session;
    this.attempts = new Attempts(session);
    this.liaison = new Liaison(session, opener);
  }

  /** Returns when the session is stopped, or has another supervisor. */
  public void run() throws IOException, InterruptedException {
    try (FileChannel seat = session.seat()) {
      // A look at the status holds it for a moment too.
      for (int tries = 0; seat.tryLock() == null; tries++) {
        if (tries == 4) {
          return;
        }
        Thread.sleep(TICK);
      }
      session.change(journal -> journal.pid = ProcessHandle.current().pid());
      for (long tick = 0; !session.journal().stopped; tick++) {
        step(tick % TICKS_PER_EXCHANGE == 0);
        Thread.sleep(TICK);
      }
      finish();
    }
  }

  /** While the server is away, it is tried only when an exchange is due. */
  private void step(boolean exchanges) throws IOException, InterruptedException {
    if (exchanges) {
      liaison.exchange(session.journal().attempts);
    }
    Journal journal = session.journal();
    Turn turn = journal.current().orElse(null);
    if (turn == null) {
      return;
    }
    if (turn.state() == Turn.State.RUNNING && turn.processes().getFirst().lives()) {
      watch(turn, journal);
    } else if (turn.state() == Turn.State.RUNNING && journal.trouble == null) {
      conclude(turn);
    } else if (turn.state() == Turn.State.QUEUED && journal.trouble == null) {
      begin(turn, journal);
    }
  }

  private void begin(Turn turn, Journal journal) throws IOException {
    int attempt = journal.attempts + 1;
    if (!liaison.exchange(attempt)) {
      return;
    }
    if (turn.reportId() != null
        && liaison.due().stream().noneMatch(report -> report.reportId().equals(turn.reportId()))) {
      session.change(
          now -> now.put(turn.to(Turn.State.TAKEN, "Something else has claimed the report.")));
      return;
    }
    try {
      attempts.begin(turn, attempt, journal.nativeId);
    } catch (IOException e) {
      session.change(
          now -> now.put(turn.to(Turn.State.FAILED, "The CLI did not start: " + e.getMessage())));
    }
    liaison.exchange(attempt);
  }

  private void watch(Turn turn, Journal journal) throws IOException {
    List<Pid> processes = Attempts.withChildren(turn);
    String nativeId =
        journal.nativeId != null ? journal.nativeId : attempts.transcript(turn).nativeId();
    if (!turn.processes().containsAll(processes) || !Objects.equals(nativeId, journal.nativeId)) {
      session.change(now -> {
        now.nativeId = nativeId;
        now.put(turn.running(turn.attempt(), processes));
      });
    }
  }

  private void conclude(Turn turn) throws IOException, InterruptedException {
    Transcript transcript = attempts.end(turn);
    // Only the server knows which reports the turn has read.
    if (transcript.hasSucceeded() && !liaison.exchange(turn.attempt())) {
      return;
    }
    Set<String> read =
        liaison.due().stream()
            .filter(report -> Objects.equals(report.readInTurn(), turn.attempt()))
            .map(DueReports.Due::reportId)
            .collect(Collectors.toSet());
    session.change(journal -> {
      Turn ended = judge(turn, transcript, journal, read);
      journal.put(ended);
      if (ended.state() == Turn.State.SUCCEEDED) {
        read.stream()
            .flatMap(id -> journal.of(id).stream())
            .filter(other -> other.state() == Turn.State.QUEUED)
            .forEach(other ->
                journal.put(
                    other.to(Turn.State.SUCCEEDED, "Turn %d read it.".formatted(turn.id()))));
      }
      if (journal.nativeId == null) {
        journal.nativeId = transcript.nativeId();
      }
    });
    liaison.exchange(turn.attempt());
  }

  private Turn judge(Turn turn, Transcript transcript, Journal journal, Set<String> read)
      throws IOException {
    String expectedId = journal.nativeId;
    if (transcript.failure() != null) {
      return turn.to(Turn.State.FAILED, transcript.failure());
    }
    if (transcript.nativeId() == null) {
      return turn.to(
          Turn.State.FAILED,
          ("The CLI ended before it began the turn. " + attempts.complaint(turn)).strip());
    }
    if (!transcript.hasSucceeded()) {
      return turn.to(
          Turn.State.UNCERTAIN,
          journal.stopped
              ? "It was stopped half-way."
              : ("The CLI ended without saying how the turn went. " + attempts.complaint(turn))
                  .strip());
    }
    if (expectedId != null && !expectedId.equals(transcript.nativeId())) {
      return turn.to(
          Turn.State.FAILED,
          "The CLI answered in another conversation, " + transcript.nativeId() + ".");
    }
    if (turn.reportId() != null && !read.contains(turn.reportId())) {
      return turn.to(
          Turn.State.FAILED, "The turn ended without reading the report. " + transcript.reply());
    }
    return turn.to(Turn.State.SUCCEEDED, transcript.reply());
  }

  private void finish() throws IOException, InterruptedException {
    Optional<Turn> running =
        session.journal().current().filter(turn -> turn.state() == Turn.State.RUNNING);
    if (running.isPresent()) {

      conclude(running.get());
    }
    // The first learns which reports are due, and the second says what became of them.
    if (liaison.exchange(session.journal().attempts)) {
      liaison.exchange(session.journal().attempts);
    }
  }
}
