package dev.cubby.worker.layer;

import dev.cubby.core.tar.Raw;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;

/** A set of millions of raw strings, at eight bytes of hash each. */
final class Fingerprints {
  private static final long FREE = 0;

  private final MessageDigest digest = DigestUtils.getSha256Digest();
  private final HeapShare heap;
  private long[] slots = new long[1024];
  private int size;

  Fingerprints(HeapShare heap) {
    this.heap = heap;
    heap.take(slots.length * Long.BYTES);
  }

  /** Returns whether it was new. */
  boolean add(String raw) {
    long hash = hash(raw);
    int slot = slot(hash);
    if (slots[slot] != FREE) {
      return false;
    }
    slots[slot] = hash;
    if (++size > slots.length / 4 * 3) {
      grow();
    }
    return true;
  }

  boolean contains(String raw) {
    return slots[slot(hash(raw))] != FREE;
  }

  private void grow() {
    long[] old = slots;
    heap.take(old.length * 2 * Long.BYTES);
    slots = new long[old.length * 2];
    for (long hash : old) {
      if (hash != FREE) {
        slots[slot(hash)] = hash;
      }
    }
    heap.giveBack(old.length * Long.BYTES);
  }

  private int slot(long hash) {
    int slot = (int) hash & (slots.length - 1);
    while (slots[slot] != FREE && slots[slot] != hash) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private long hash(String raw) {
    return ByteBuffer.wrap(digest.digest(Raw.bytes(raw))).getLong() | Long.MIN_VALUE;
  }
}
