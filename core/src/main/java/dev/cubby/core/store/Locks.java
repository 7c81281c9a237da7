package dev.cubby.core.store;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Named locks that hold among all threads of all servers, for work too slow for a transaction. They
 * are not reentrant.
 */
public final class Locks {
  private static final Duration RETRY = Duration.ofMillis(20);
  private static final String LEAD = "lead";

  private final Peers peers;

  /** The last in line for each lock, on this server. */
  private final ConcurrentMap<String, CompletableFuture<Boolean>> lines = new ConcurrentHashMap<>();

  /** A lock that is held. */
  public interface Held extends AutoCloseable {
    @Override
    void close();
  }

  Locks(Peers peers) {
    this.peers = peers;
  }

  /** Waits for a lock. This server's threads get it in the order in which they asked. */
  public Held take(String name) {
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    CompletableFuture<Boolean> before = lines.put(name, turn);
    if (before != null) {
      before.join();
    }
    return hold(name, turn, true).orElseThrow();
  }

  /** Empty if anyone has it. */
  public Optional<Held> tryTake(String name) {
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    return lines.putIfAbsent(name, turn) == null ? hold(name, turn, false) : Optional.empty();
  }

  /**
   * Whether this is the one server that does the duties which belong to no sandbox. The first to
   * ask leads for as long as it lives.
   */
  public boolean leads() {
    return peers.tryLock(LEAD);
  }

  private Optional<Held> hold(String name, CompletableFuture<Boolean> turn, boolean wait) {
    boolean held = false;
    try {
      held = peers.tryLock(name);
      while (!held && wait) {
        Thread.sleep(RETRY);
        held = peers.tryLock(name);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CubbyException(
          ErrorCode.UNAVAILABLE, "The server is shutting down.", "Ask again once it is back.", e);
    } finally {
      if (!held) {
        leave(name, turn);
      }
    }
    return held
        ? Optional.of(() -> {
          peers.unlock(name);
          leave(name, turn);
        })
        : Optional.empty();
  }

  private void leave(String name, CompletableFuture<Boolean> turn) {
    lines.remove(name, turn);
    turn.complete(true);
  }
}
