package dev.cubby.core.blob;

import dev.cubby.core.id.Ids;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.ProxyOutputStream;

/** A folder for files that are still being written, or that are needed only for a while. */
final class Drafts {
  private static final long CHECK_EVERY_BYTES = 8 << 20;

  private final Path folder;
  private final long reserveBytes;

  /** Throws away those of an earlier server. */
  Drafts(Path folder, Settings settings) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.reserveBytes = settings.get(Settings.DISK_RESERVE);
    FileUtils.cleanDirectory(folder.toFile());
  }

  /** A name that no file has. */
  Path next() {
    HostSpace.require(folder, reserveBytes);
    return folder.resolve(Ids.randomText(12));
  }

  /** Writing fails once the host is nearly full. */
  OutputStream open(Path draft) throws IOException {
    return new ProxyOutputStream(Files.newOutputStream(draft)) {
      private long unchecked;

      @Override
      protected void beforeWrite(int count) {
        unchecked += count;
        if (unchecked >= CHECK_EVERY_BYTES) {
          unchecked = 0;
          HostSpace.require(folder, reserveBytes);
        }
      }
    };
  }

  /** See {@link Blobs#spool}. */
  FileChannel spool(Blobs.Content content) throws IOException {
    Path draft = next();
    try {
      try (OutputStream out = new BufferedOutputStream(open(draft), 1 << 16)) {
        content.writeTo(out);
      }
      return FileChannel.open(draft);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
