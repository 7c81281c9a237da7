package dev.cubby.cli.agent;

import dev.cubby.sdk.Resume;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One prompt, and what became of it.
 *
 * @param reportId null for a prompt of the person's
 * @param attempt the number of its last run among all of the session's, or 0
 * @param processes the CLI and its children, while it runs
 * @param detail the agent's reply, or what went wrong
 */
public record Turn(
    int id,
    @Nullable String reportId,
    State state,
    int attempt,
    List<Pid> processes,
    @Nullable String detail) {
  /** With what the server is told of its report. */
  public enum State {
    QUEUED(Resume.State.QUEUED),
    RUNNING(Resume.State.RUNNING),
    FAILED(Resume.State.FAILED),
    UNCERTAIN(Resume.State.UNCERTAIN),
    SUCCEEDED(Resume.State.DELIVERED),
    SKIPPED(Resume.State.DISMISSED),
    /** Something else has claimed its report. If that lets go, the report gets a new turn. */
    TAKEN(Resume.State.QUEUED);

    final Resume.State delivery;

    State(Resume.State delivery) {
      this.delivery = delivery;
    }

    public boolean blocks() {
      return this == FAILED || this == UNCERTAIN;
    }

    boolean isOver() {
      return this == SUCCEEDED || this == SKIPPED || this == TAKEN;
    }
  }

  Turn to(State next, @Nullable String why) {
    return new Turn(id, reportId, next, attempt, List.of(), why);
  }

  Turn running(int number, List<Pid> in) {
    return new Turn(id, reportId, State.RUNNING, number, in, null);
  }
}
