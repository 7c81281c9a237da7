package dev.cubby.cli.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that changes in a session. It is changed only through {@link Session#change}. */
public final class Journal {
  /** Cubby's id of the project, so that a key of another is noticed. */
  public String project = "";

  public @Nullable String nativeId;

  /** That of the last supervisor. */
  public long pid;

  public boolean stopped;

  /** Why the server does not answer. */
  public @Nullable String trouble;

  /** How many reports wait for a member's approval. */
  public int held;

  public int attempts;
  public List<Turn> turns = new ArrayList<>();

  /** The only one that may run. */
  public Optional<Turn> current() {
    return turns.stream().filter(turn -> !turn.state().isOver()).findFirst();
  }

  Turn add(@Nullable String reportId) {
    Turn turn = new Turn(turns.size() + 1, reportId, Turn.State.QUEUED, 0, List.of(), null);
    turns.add(turn);
    return turn;
  }

  void put(Turn turn) {
    turns.set(turn.id() - 1, turn);
  }

  Optional<Turn> of(String reportId) {
    return turns.stream()
        .filter(turn -> reportId.equals(turn.reportId()) && turn.state() != Turn.State.TAKEN)
        .findFirst();
  }
}
