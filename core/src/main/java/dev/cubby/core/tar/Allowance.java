package dev.cubby.core.tar;

import dev.cubby.core.text.Texts;
import java.io.IOException;

/** What the layers of one image or snapshot may still cost. For one thread at a time. */
public final class Allowance {
  /** Throws if the place that is written to is too full to go on. */
  public interface Room {
    void require() throws IOException;
  }

  private static final long CHECK_EVERY_BYTES = 1 << 20;

  private final long maxBytes;
  private final Room room;
  private long bytes;
  private long checkedBytes;
  private int entries;

  public Allowance(long maxBytes, Room room) {
    this.maxBytes = maxBytes;
    this.room = room;
  }

  public long usedBytes() {
    return bytes;
  }

  public void chargeBytes(long count) throws IOException {
    requireBytes(count);
    bytes += count;
    if (bytes - checkedBytes >= CHECK_EVERY_BYTES) {
      requireRoom();
    }
  }

  public void requireRoom() throws IOException {
    checkedBytes = bytes;
    room.require();
  }

  /** Refuses early what would be refused once it had been read. */
  public void requireBytes(long count) throws LayerException {
    if (count > maxBytes - bytes) {
      throw LayerException.tooLarge("it unpacks to more than " + Texts.bytes(maxBytes));
    }
  }

  public void chargeEntry() throws LayerException {
    if (++entries > TarEntry.MAX_COUNT) {
      throw LayerException.tooLarge("it has more than %d entries".formatted(TarEntry.MAX_COUNT));
    }
  }
}
