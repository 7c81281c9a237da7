package dev.cubby.core.store;

import java.util.function.Consumer;

/** How the servers that share a store reach each other. Safe for many threads. */
public interface Peers extends AutoCloseable {
  /** For a store that only one server can open. */
  Peers NONE =
      new Peers() {
        @Override
        public boolean tryLock(String name) {
          return true;
        }

        @Override
        public void unlock(String name) {}

        @Override
        public void tell(String subject) {}

        @Override
        public void listen(Consumer<String> listener) {}

        @Override
        public void close() {}
      };

  /**
   * Takes a lock for this server, unless another has it. It goes when the server dies or loses the
   * database, so what it guards must also be safe to repeat.
   */
  boolean tryLock(String name);

  void unlock(String name);

  /** Tells the other servers that something has changed. It returns at once, and may be lost. */
  void tell(String subject);

  /** {@code listener} hears what the others tell, and must not block. */
  void listen(Consumer<String> listener);

  @Override
  void close();
}
