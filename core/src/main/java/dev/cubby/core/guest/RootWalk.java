package dev.cubby.core.guest;

import dev.cubby.core.tar.Raw;
import dev.cubby.core.tar.TarEntry;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The items of a sandbox's root, as its guest passes them. It may lie about all of them. */
public final class RootWalk implements AutoCloseable {
  /** The type of an item whose path is too long for a layer. */
  public static final char TOO_LONG = 'L';

  private static final String TYPES = "02356L";
  private static final int MAX_NAME_BYTES = Protocol.MAX_PATH_BYTES + 256;
  private static final long MAX_SECONDS = 1L << 37;

  private final Connection connection;
  private long unread;

  /**
   * One path.
   *
   * @param whole false if it has not changed since the guest started; then it has no extended
   *     attributes and no runs. A folder is always whole.
   * @param inode 0 unless it has other names too
   */
  public record Item(TarEntry entry, boolean whole, boolean lostXattrs, long inode) {}

  /** Takes a file's runs. */
  public interface Sink {
    void write(byte[] bytes, int length) throws IOException;
  }

  RootWalk(Connection connection) {
    this.connection = connection;
  }

  /** Null at the end. The item before must have been {@link #copy copied}. */
  public @Nullable Item next() {
    Frame frame = connection.receive();
    if (frame.type() == Protocol.END) {
      return null;
    }
    char type = (char) frame.expect(Protocol.ITEM).u8();
    Failures.require(TYPES.indexOf(type) >= 0, "an item had an impossible type");
    String path = Raw.of(frame.rawText(MAX_NAME_BYTES));
    String target = Raw.of(frame.rawText(Protocol.MAX_PATH_BYTES));
    int mode = frame.i32() & 07777;
    long uid = Integer.toUnsignedLong(frame.i32());
    long gid = Integer.toUnsignedLong(frame.i32());
    Instant modified =
        Instant.ofEpochSecond(Math.clamp(frame.i64(), -MAX_SECONDS, MAX_SECONDS), frame.i32());
    long size = frame.count();
    Failures.require(size == 0 || type == TarEntry.FILE, "an item that is no file had a size");
    boolean whole = frame.flag();
    Map<String, String> xattrs = whole ? xattrs(frame) : Map.of();
    boolean lostXattrs = whole && frame.flag();
    TarEntry entry =
        new TarEntry(
            type,
            path,
            target,
            mode,
            uid,
            gid,
            modified,
            xattrs,
            size,
            whole ? runs(frame, size) : List.of());
    unread = entry.storedBytes();
    return new Item(entry, whole, lostXattrs, whole ? frame.i64() : 0);
  }

  /** Gives exactly the bytes of the last item's runs, with zeros where the file has shrunk. */
  public void copy(Sink sink) throws IOException {
    if (unread == 0) {
      return;
    }
    for (Frame frame : connection.receiveUntilEnd()) {
      byte[] bytes = frame.expect(Protocol.DATA).rest();
      Failures.require(bytes.length <= unread, "a file was longer than it said");
      sink.write(bytes, bytes.length);
      unread -= bytes.length;
    }
    for (byte[] zeros = new byte[(int) Math.min(unread, Protocol.MAX_DATA_BYTES)]; unread > 0; ) {
      int length = (int) Math.min(unread, zeros.length);
      sink.write(zeros, length);
      unread -= length;
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  private static Map<String, String> xattrs(Frame frame) {
    Map<String, String> xattrs = new TreeMap<>();
    for (byte[] name = frame.rawText(255); name.length > 0; name = frame.rawText(255)) {
      xattrs.put(Raw.of(name), Raw.of(frame.bytes(frame.i32())));
    }
    return xattrs;
  }

  private static List<TarEntry.Run> runs(Frame frame, long size) {
    List<TarEntry.Run> runs = new ArrayList<>();
    long end = 0;
    for (int left = frame.i32(); left > 0; left--) {
      TarEntry.Run run = new TarEntry.Run(frame.count(), frame.count());
      Failures.require(
          run.offset() >= end && run.length() > 0 && run.end() <= size,
          "a file had impossible parts");
      runs.add(run);
      end = run.end();
    }
    return runs;
  }
}
