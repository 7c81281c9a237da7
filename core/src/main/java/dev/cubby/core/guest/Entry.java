package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.FileEntry;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;

/** A file, folder or link as it travels. {@code link} is empty unless it is a link. */
record Entry(int kind, int mode, long size, Instant modifiedAt, String name, String link) {
  static final int FILE = 0;
  static final int FOLDER = 1;
  static final int SYMLINK = 2;
  static final int OTHER = 3;
  static final int HARD_LINK = 4;

  static final int MODE_BITS = 07777;

  static Entry read(Frame frame) {
    return read(frame, UTF_8);
  }

  static Entry read(Frame frame, Charset names) {
    int kind = frame.expect(Protocol.ENTRY).u8();
    int mode = frame.i32() & MODE_BITS;
    long size = frame.i64();
    Failures.require(kind <= OTHER && size >= 0, "an entry had an impossible kind or size");
    return new Entry(
        kind,
        mode,
        size,
        Instant.ofEpochMilli(frame.i64()),
        new String(frame.rawText(Protocol.MAX_PATH_BYTES), names),
        new String(frame.rawText(Protocol.MAX_PATH_BYTES), names));
  }

  /** Whether {@code name} is one step down from a folder. */
  static boolean isPlainName(String name) {
    return !name.isEmpty() && !name.equals(".") && !name.equals("..") && !name.contains("/");
  }

  static Entry load(DataInput source) throws IOException {
    return new Entry(
        source.readByte(),
        source.readInt(),
        source.readLong(),
        Instant.ofEpochMilli(source.readLong()),
        source.readUTF(),
        source.readUTF());
  }

  void save(DataOutput target) throws IOException {
    target.writeByte(kind);
    target.writeInt(mode);
    target.writeLong(size);
    target.writeLong(modifiedAt.toEpochMilli());
    target.writeUTF(name);
    target.writeUTF(link);
  }

  /** How much content follows it. */
  long contentBytes() {
    return kind == FILE ? size : 0;
  }

  Message toMessage(Charset names) {
    return new Message(Protocol.ENTRY)
        .u8(kind)
        .u32(mode)
        .i64(size)
        .i64(modifiedAt.toEpochMilli())
        .text("A name in the archive", name, names)
        .text("A link in the archive", link, names);
  }

  FileEntry describe(String shownName) {
    return new FileEntry(shownName, type(), size, "%04o".formatted(mode), modifiedAt);
  }

  FileEntry.Type type() {
    return type(kind);
  }

  static FileEntry.Type type(int kind) {
    return switch (kind) {
      case FILE -> FileEntry.Type.FILE;
      case FOLDER -> FileEntry.Type.DIRECTORY;
      case SYMLINK -> FileEntry.Type.SYMLINK;
      default -> FileEntry.Type.OTHER;
    };
  }
}
