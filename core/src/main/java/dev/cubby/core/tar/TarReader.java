package dev.cubby.core.tar;

import dev.cubby.core.call.BulkStream;
import dev.cubby.core.tar.TarEntry.Run;
import dev.cubby.core.tar.TarHeader.Field;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a hostile tar archive: ustar, GNU or PAX, with each of GNU's forms of sparse file. */
public final class TarReader {
  private static final char GLOBAL_PAX = 'g';
  private static final char LONG_NAME = 'L';
  private static final char LONG_TARGET = 'K';
  private static final char OLD_SPARSE = 'S';
  private static final Field OLD_SPARSE_SIZE = new Field(483, 12);
  private static final int MAX_HEADERS_AN_ENTRY = 8;

  private final InputStream archive;

  /** What is left of the present entry. */
  private long unread;

  private int padding;

  public TarReader(InputStream archive) {
    this.archive = archive;
  }

  /** Null at the end marker, without which an archive counts as cut short. */
  public @Nullable TarEntry next() throws IOException {
    Pax pax = new Pax();
    for (int headers = 0; headers < MAX_HEADERS_AN_ENTRY; headers++) {
      skipRest();
      TarHeader header = header();
      if (header.isEnd() && headers == 0) {
        return null;
      }
      if (!header.isIntact()) {
        throw LayerException.damaged();
      }
      switch (type(header)) {
        case Pax.TYPE -> pax.parse(text(header));
        case LONG_NAME -> pax.put("path", TarHeader.beforeNul(text(header)));
        case LONG_TARGET -> pax.put("linkpath", TarHeader.beforeNul(text(header)));
        case GLOBAL_PAX -> begin(header.number(TarHeader.SIZE));
        default -> {
          return entry(header, pax);
        }
      }
    }
    throw LayerException.damaged();
  }

  /** Reads on in the present entry's runs. */
  public void read(byte[] buffer, int length) throws IOException {
    if (length > unread) {
      throw LayerException.damaged();
    }
    fill(buffer, length);
    unread -= length;
  }

  /** What is left of the present entry's runs. */
  public InputStream content() {
    return new BulkStream() {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = (int) Math.min(length, unread);
        if (archive.readNBytes(buffer, offset, count) < count) {
          throw LayerException.cutShort();
        }
        unread -= count;
        return count == 0 && length > 0 ? -1 : count;
      }
    };
  }

  private TarEntry entry(TarHeader header, Pax pax) throws IOException {
    String path = pax.text(Pax.SPARSE_NAME, pax.text("path", plainPath(header)));
    char type =
        switch (type(header)) {
          case '\0' -> path.endsWith("/") ? TarEntry.FOLDER : TarEntry.FILE;
          case '7', OLD_SPARSE -> TarEntry.FILE;
          default -> type(header);
        };
    long size = type == TarEntry.FILE ? pax.number("size", header.number(TarHeader.SIZE)) : 0;
    begin(size);
    List<Run> runs = new ArrayList<>();
    String sparseMap = pax.get(Pax.SPARSE_MAP);
    if (type(header) == OLD_SPARSE) {
      size = header.number(OLD_SPARSE_SIZE);
      readOldRuns(header, runs);
    } else if (pax.number(Pax.SPARSE_MAJOR, 0) == 1) {
      size = pax.number(Pax.SPARSE_SIZE, 0);
      readRuns(runs);
    } else if (sparseMap != null) {
      size = pax.number("GNU.sparse.size", 0);
      String[] numbers = sparseMap.split(",", -1);
      for (int at = 0; at + 1 < numbers.length; at += 2) {
        add(runs, Pax.number(numbers[at]), Pax.number(numbers[at + 1]));
      }
    } else {
      add(runs, 0, size);
    }
    TarEntry entry =
        new TarEntry(
            type,
            path,
            pax.text("linkpath", header.text(TarHeader.TARGET)),
            (int) header.number(TarHeader.MODE) & 07777,
            pax.number("uid", header.number(TarHeader.UID)),
            pax.number("gid", header.number(TarHeader.GID)),
            pax.modified(header.number(TarHeader.MODIFIED)),
            pax.xattrs(),
            size,
            runs);
    if (entry.storedBytes() != unread || size < (runs.isEmpty() ? 0 : runs.getLast().end())) {
      throw LayerException.damaged();
    }
    return entry;
  }

  /** The header holds four runs, and each block that follows it 21; then a flag says "more". */
  private void readOldRuns(TarHeader first, List<Run> runs) throws IOException {
    TarHeader block = first;
    for (int at = 386, end = 482; ; at = 0, end = 504) {
      for (; at < end && !block.text(new Field(at, 12)).isEmpty(); at += 24) {
        add(runs, block.number(new Field(at, 12)), block.number(new Field(at + 12, 12)));
      }
      if (block.text(new Field(end, 1)).isEmpty()) {
        return;
      }
      block = header();
    }
  }

  /** The data opens with lines of numbers: a count, then each run's offset and length. */
  private void readRuns(List<Run> runs) throws IOException {
    long before = unread;
    for (long count = line(); count > 0; count--) {
      add(runs, line(), line());
    }
    read(new byte[TarHeader.BYTES], TarHeader.padding(before - unread));
  }

  private long line() throws IOException {
    StringBuilder digits = new StringBuilder();
    byte[] next = new byte[1];
    for (read(next, 1); next[0] != '\n' && digits.length() < 20; read(next, 1)) {
      digits.append((char) next[0]);
    }
    return Pax.number(digits.toString());
  }

  private static void add(List<Run> runs, long offset, long length) throws LayerException {
    long earliest = runs.isEmpty() ? 0 : runs.getLast().end();
    if (offset < earliest || length < 0 || offset + length < 0) {
      throw LayerException.damaged();
    }
    // One more, for the empty run that marks the end.
    if (runs.size() > TarEntry.MAX_RUNS) {
      throw LayerException.tooLarge(
          "it has a sparse file of more than %d parts".formatted(TarEntry.MAX_RUNS));
    }
    runs.add(new Run(offset, length));
  }

  private String text(TarHeader header) throws IOException {
    begin(header.number(TarHeader.SIZE));
    if (unread > Pax.MAX_BYTES) {
      throw LayerException.invalid("an entry's name and attributes take more than 1 MiB");
    }
    byte[] bytes = new byte[(int) unread];
    read(bytes, bytes.length);
    return Raw.of(bytes);
  }

  private void begin(long size) throws LayerException {
    if (size < 0) {
      throw LayerException.damaged();
    }
    unread = size;
    padding = TarHeader.padding(size);
  }

  private void skipRest() throws IOException {
    byte[] block = new byte[TarHeader.BYTES];
    while (unread > 0) {
      read(block, (int) Math.min(unread, block.length));
    }
    fill(block, padding);
    padding = 0;
  }

  private TarHeader header() throws IOException {
    byte[] block = new byte[TarHeader.BYTES];
    fill(block, block.length);
    return new TarHeader(block);
  }

  private void fill(byte[] buffer, int length) throws IOException {
    if (archive.readNBytes(buffer, 0, length) < length) {
      throw LayerException.cutShort();
    }
  }

  private static char type(TarHeader header) {
    String flag = header.text(TarHeader.TYPE);
    return flag.isEmpty() ? '\0' : flag.charAt(0);
  }

  private static String plainPath(TarHeader header) {
    // GNU's magic goes on with spaces, and its header has other fields in the prefix's place.
    String prefix =
        header.text(TarHeader.MAGIC).equals("ustar") ? header.text(TarHeader.PREFIX) : "";
    return (prefix.isEmpty() ? "" : prefix + "/") + header.text(TarHeader.NAME);
  }
}
