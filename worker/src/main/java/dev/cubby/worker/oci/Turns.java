package dev.cubby.worker.oci;

import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.Set;

/** Lets one thread at a time work on each key, without holding up work on any other. */
final class Turns<K> {
  private final Set<K> busy = new HashSet<>();

  synchronized void begin(K key) throws InterruptedIOException {
    try {
      while (!busy.add(key)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  synchronized boolean tryBegin(K key) {
    return busy.add(key);
  }

  synchronized void end(K key) {
    busy.remove(key);
    notifyAll();
  }
}
