package dev.cubby.worker.layer;

import dev.cubby.core.text.Texts;

/** What one layer may still cost. */
final class Allowance {
  private final long maxBytes;
  private long bytes;
  private int entries;

  Allowance(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  long usedBytes() {
    return bytes;
  }

  void chargeBytes(long count) throws LayerException {
    requireBytes(count);
    bytes += count;
  }

  /** Refuses early what would be refused once it had been read. */
  void requireBytes(long count) throws LayerException {
    if (count > maxBytes - bytes) {
      throw LayerException.tooLarge("it unpacks to more than " + Texts.bytes(maxBytes));
    }
  }

  void chargeEntry() throws LayerException {
    if (++entries > TarEntry.MAX_COUNT) {
      throw LayerException.tooLarge("it has more than %d entries".formatted(TarEntry.MAX_COUNT));
    }
  }
}
