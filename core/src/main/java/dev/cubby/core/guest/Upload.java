package dev.cubby.core.guest;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A connection that carries content into a sandbox. Closing it early undoes the present file. */
final class Upload implements AutoCloseable {
  private static final int PIECE_BYTES = 128 << 10;

  private final Connection connection;
  private final byte[] frame = new byte[Protocol.HEADER_BYTES + PIECE_BYTES];
  private boolean underWay;

  Upload(Connection connection) {
    this.connection = connection;
  }

  void awaitConsent() {
    connection.receive().expect(Protocol.OK);
    underWay = true;
    connection.widen();
  }

  void send(Message message) {
    connection.send(message);
  }

  /** Sends one file's bytes and the mark of their end, and returns their number. */
  long sendContent(InputStream content) throws IOException {
    long size = 0;
    for (int count = readPiece(content); count > 0; count = readPiece(content)) {
      ByteBuffer piece = ByteBuffer.wrap(frame, 0, Protocol.HEADER_BYTES + count);
      connection.send(piece.put(0, (byte) Protocol.DATA).putInt(1, count));
      size += count;
    }
    connection.send(new Message(Protocol.END));
    return size;
  }

  private int readPiece(InputStream content) throws IOException {
    return content.readNBytes(frame, Protocol.HEADER_BYTES, PIECE_BYTES);
  }

  void awaitCompletion() {
    connection.receive().expect(Protocol.END);
    underWay = false;
  }

  /** Waits for the guest to remove its temporary file, so that the caller never sees one. */
  @Override
  public void close() {
    try (connection) {
      if (underWay) {
        connection.awaitHangUp();
      }
    } catch (CubbyException _) {
      // The failure that ended the upload early is the one to report.
    }
  }
}
