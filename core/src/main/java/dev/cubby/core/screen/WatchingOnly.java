package dev.cubby.core.screen;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * Follows what a VNC client sends (RFC 6143), and lets through only the messages that ask for
 * pictures.
 */
final class WatchingOnly {
  /** The version, the choice of no authentication, and a wish to share that the server ignores. */
  private static final int GREETING_BYTES = 12 + 1 + 1;

  private static final int SET_PIXEL_FORMAT = 0;
  private static final int SET_ENCODINGS = 2;
  private static final int REQUEST_UPDATE = 3;
  private static final int CLIPBOARD = 6;
  private static final int CONTINUOUS_UPDATES = 150;
  private static final int FENCE = 248;

  /** The fixed part of the message that is under way. */
  private final ByteBuffer head = ByteBuffer.allocate(20).limit(0);

  /** What is left of it after that. */
  private long rest = GREETING_BYTES;

  /** A client that only watches still says what its clipboard can do. */
  private boolean dropping;

  /**
   * Consumes {@code sent}, which may end anywhere, and returns what may pass. Throws at the first
   * byte of a key or a click.
   */
  ByteBuffer filter(ByteBuffer sent) throws ProtocolException {
    ByteBuffer kept = ByteBuffer.allocate(sent.remaining());
    while (sent.hasRemaining()) {
      byte next = sent.get();
      if (rest > 0) {
        rest--;
      } else {
        take(next);
      }
      if (!dropping) {
        kept.put(next);
      }
    }
    return kept.flip();
  }

  private void take(byte next) throws ProtocolException {
    if (!head.hasRemaining()) {
      head.clear().limit(fixedLength(Byte.toUnsignedInt(next)));
      dropping = next == CLIPBOARD;
    }
    if (!head.put(next).hasRemaining()) {
      rest =
          switch (Byte.toUnsignedInt(head.get(0))) {
            case SET_ENCODINGS -> 4L * head.getChar(2);
            case CLIPBOARD -> Math.abs((long) head.getInt(4)); // Negative in the extended form.
            case FENCE -> Byte.toUnsignedInt(head.get(8));
            default -> 0;
          };
    }
  }

  private static int fixedLength(int type) throws ProtocolException {
    return switch (type) {
      case SET_PIXEL_FORMAT -> 20;
      case SET_ENCODINGS -> 4;
      case REQUEST_UPDATE, CONTINUOUS_UPDATES -> 10;
      case CLIPBOARD -> 8;
      case FENCE -> 9;
      default -> throw new ProtocolException("A watcher sent a message of the type " + type);
    };
  }
}
