package dev.cubby.core.process;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.SandboxId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one command of each sandbox at a time store its output. However many of them print, others
 * then wait for the store behind only one.
 */
final class WriteTurns {
  private record Line(Lock turn, int length) {}

  private final Map<SandboxId, Line> lines = new ConcurrentHashMap<>();

  <T> T take(SandboxId sandbox, Supplier<T> write) {
    Lock turn = requireNonNull(lines.compute(sandbox, (_, line) -> joined(line))).turn();
    turn.lock();
    try {
      return write.get();
    } finally {
      turn.unlock();
      lines.computeIfPresent(
          sandbox, (_, line) -> line.length() == 1 ? null : new Line(turn, line.length() - 1));
    }
  }

  /** How many of the sandbox's commands have their turn, or wait for it. */
  int length(SandboxId sandbox) {
    Line line = lines.get(sandbox);
    return line == null ? 0 : line.length();
  }

  private static Line joined(@Nullable Line line) {
    return line == null
        ? new Line(new ReentrantLock(true), 1)
        : new Line(line.turn(), line.length() + 1);
  }
}
