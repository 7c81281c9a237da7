package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.attribute.FileTime;
import java.time.temporal.ChronoUnit;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Turns the entries that a guest sends into a tar archive that is safe to unpack: no name leaves
 * the folder, lies below a link or comes twice.
 *
 * <p>Names are held as ISO-8859-1, one character to a byte, and written as GNU long names, so any
 * name that Linux allows arrives unchanged.
 */
final class TarPacker {
  private static final int BUFFER_BYTES = 64 << 10;

  private TarPacker() {}

  /** Leaves {@code target} open, and after a failure without the mark that ends an archive. */
  static void pack(Connection connection, OutputStream target) throws IOException {
    var buffered = new BufferedOutputStream(target, BUFFER_BYTES);
    var tar = new TarArchiveOutputStream(buffered, ISO_8859_1.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
    TreeOrder order = new TreeOrder();
    for (Frame frame : connection.receiveUntilEnd()) {
      Entry entry = Entry.read(frame, ISO_8859_1);
      order.check(entry);
      TarArchiveEntry header = header(entry);
      tar.putArchiveEntry(header);
      for (long left = header.getSize(); left > 0; ) {
        byte[] bytes = connection.receive().expect(Protocol.DATA).rest();
        left -= bytes.length;
        Failures.require(left >= 0, "a file was longer than announced");
        tar.write(bytes);
      }
      tar.closeArchiveEntry();
    }
    tar.finish();
    buffered.flush();
  }

  private static TarArchiveEntry header(Entry entry) {
    TarArchiveEntry header;
    switch (entry.kind()) {
      case Entry.FILE -> {
        header = new TarArchiveEntry(entry.name(), TarConstants.LF_NORMAL);
        header.setSize(entry.size());
      }
      case Entry.FOLDER -> header = new TarArchiveEntry(entry.name() + "/", TarConstants.LF_DIR);
      case Entry.SYMLINK -> {
        header = new TarArchiveEntry(entry.name(), TarConstants.LF_SYMLINK);
        header.setLinkName(entry.link());
      }
      default -> throw Failures.breach("a folder held a special file");
    }
    header.setMode(entry.mode());
    header.setLastModifiedTime(FileTime.from(entry.modifiedAt().truncatedTo(ChronoUnit.SECONDS)));
    return header;
  }
}
