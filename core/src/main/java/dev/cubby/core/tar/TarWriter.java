package dev.cubby.core.tar;

import dev.cubby.core.tar.TarEntry.Run;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;

/** Writes a PAX archive that depends on nothing but its entries. */
public final class TarWriter {
  private static final int BUFFER_BYTES = 256 << 10;

  private final OutputStream archive;
  private long position;

  public TarWriter(OutputStream archive) {
    this.archive = new BufferedOutputStream(archive, BUFFER_BYTES);
  }

  /** The caller then writes the entry's runs. */
  public void begin(TarEntry entry) throws IOException {
    Pax pax = new Pax();
    TarHeader header = header(entry.type());
    String sparseMap = "";
    if (entry.storedBytes() < entry.size()) {
      sparseMap = sparseMap(entry);
      pax.put(Pax.SPARSE_MAJOR, 1);
      pax.put("GNU.sparse.minor", 0);
      pax.put(Pax.SPARSE_NAME, entry.path());
      pax.put(Pax.SPARSE_SIZE, entry.size());
      // A tool that knows no sparse files must not take the stored form for the file.
      header.set(TarHeader.NAME, "GNUSparseFile.0/" + position);
    } else if (!header.set(TarHeader.NAME, entry.path())) {
      pax.put("path", entry.path());
    }
    if (!header.set(TarHeader.TARGET, entry.target())) {
      pax.put("linkpath", entry.target());
    }
    long stored = sparseMap.length() + entry.storedBytes();
    if (!header.set(TarHeader.SIZE, stored)) {
      pax.put("size", stored);
    }
    Instant time = entry.modified();
    if (!header.set(TarHeader.MODIFIED, time.getEpochSecond()) || time.getNano() != 0) {
      pax.putModified(time);
    }
    header.set(TarHeader.MODE, entry.mode());
    header.set(TarHeader.UID, entry.uid());
    header.set(TarHeader.GID, entry.gid());
    entry.xattrs().forEach(pax::putXattr);

    String records = pax.format();
    if (!records.isEmpty()) {
      TarHeader extension = header(Pax.TYPE);
      extension.set(TarHeader.NAME, "PaxHeader");
      extension.set(TarHeader.SIZE, records.length());
      startBlock(extension.sealed());
      startBlock(Raw.bytes(records));
    }
    startBlock(header.sealed());
    startBlock(Raw.bytes(sparseMap));
  }

  public void write(byte[] bytes, int length) throws IOException {
    archive.write(bytes, 0, length);
    position += length;
  }

  public void copy(InputStream runs) throws IOException {
    position += runs.transferTo(archive);
  }

  /** Writes the end marker, and leaves the stream open. */
  public void finish() throws IOException {
    startBlock(new byte[2 * TarHeader.BYTES]);
    archive.flush();
  }

  private void startBlock(byte[] bytes) throws IOException {
    int padding = TarHeader.padding(position);
    write(new byte[padding], padding);
    write(bytes, bytes.length);
  }

  private static TarHeader header(char type) {
    TarHeader header = new TarHeader(new byte[TarHeader.BYTES]);
    header.set(TarHeader.TYPE, String.valueOf(type));
    header.set(TarHeader.MAGIC, "ustar\0" + "00");
    return header;
  }

  private static String sparseMap(TarEntry entry) {
    StringBuilder map = new StringBuilder().append(entry.runs().size() + 1).append('\n');
    for (Run run : entry.runs()) {
      map.append(run.offset()).append('\n').append(run.length()).append('\n');
    }
    // GNU tar takes the file's size from a last, empty run.
    map.append(entry.size()).append("\n0\n");
    return map + "\0".repeat(TarHeader.padding(map.length()));
  }
}
