package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.attribute.FileTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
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

  /** A folder whose entries are still coming. They come sorted, so the last name is enough. */
  private static final class OpenFolder {
    final String prefix;
    String lastName = "";

    OpenFolder(String prefix) {
      this.prefix = prefix;
    }
  }

  private final Deque<OpenFolder> folders = new ArrayDeque<>();

  private TarPacker() {
    folders.push(new OpenFolder(""));
  }

  /** Leaves {@code target} open, and after a failure without the mark that ends an archive. */
  static void pack(Connection connection, OutputStream target) throws IOException {
    var buffered = new BufferedOutputStream(target, BUFFER_BYTES);
    var tar = new TarArchiveOutputStream(buffered, ISO_8859_1.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
    TarPacker packer = new TarPacker();
    for (Frame frame : connection.receiveUntilEnd()) {
      Entry entry = Entry.read(frame, ISO_8859_1);
      packer.checkPlace(entry);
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

  private void checkPlace(Entry entry) {
    while (!entry.name().startsWith(folders.element().prefix)) {
      folders.pop();
    }
    OpenFolder folder = folders.element();
    String name = entry.name().substring(folder.prefix.length());
    Failures.require(
        Entry.isPlainName(name) && name.compareTo(folder.lastName) > 0,
        "a name in the folder was unsafe or out of order");
    folder.lastName = name;
    if (entry.kind() == Entry.FOLDER) {
      folders.push(new OpenFolder(entry.name() + "/"));
    }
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
