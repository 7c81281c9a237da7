package dev.cubby.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.text.Texts;
import dev.cubby.worker.linux.ConfinedTree;
import dev.cubby.worker.linux.ConfinedTree.Attributes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Unpacks layers: tar archives, plain or compressed, with ids as a sandbox sees them. */
final class Layers {
  private static final int MAX_ENTRIES = 2_000_000;
  private static final long MAX_BYTES = 64L << 30;
  private static final int MAX_PATH_LENGTH = 4095;
  private static final int BUFFER_BYTES = 256 << 10;

  private final int firstHostId;

  Layers(int firstHostId) {
    this.firstHostId = firstHostId;
  }

  /** Makes {@code root} and fills it. Devices are skipped: the runtime supplies {@code /dev}. */
  void unpack(InputStream layer, Path root) throws IOException {
    Attributes implied = new Attributes(firstHostId, firstHostId, 0755, FileTime.fromMillis(0));
    try (ConfinedTree tree = new ConfinedTree(Files.createDirectory(root), implied);
        InputStream plain = new BufferedInputStream(decompress(layer), BUFFER_BYTES)) {
      apply(new TarArchiveInputStream(plain, UTF_8.name()), tree);
      // Padding follows the last entry, and after it the compressor's checksum.
      plain.transferTo(OutputStream.nullOutputStream());
      tree.finish();
    }
  }

  private void apply(TarArchiveInputStream tar, ConfinedTree tree) throws IOException {
    int entries = 0;
    long bytesLeft = MAX_BYTES;
    for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
      if (!entry.isCheckSumOK()) {
        throw new IOException("it is damaged, or no tar archive");
      }
      bytesLeft -= entry.getRealSize();
      if (++entries > MAX_ENTRIES || bytesLeft < 0) {
        throw new IOException(
            "it holds more than %d files or %s".formatted(MAX_ENTRIES, Texts.bytes(MAX_BYTES)));
      }
      try {
        create(entry, tar, tree);
      } catch (IOException e) {
        throw new IOException(Texts.abbreviate(entry.getName(), 200) + ": " + e.getMessage(), e);
      }
    }
    if (entries == 0) {
      throw new IOException("it is empty, or no tar archive");
    }
  }

  private void create(TarArchiveEntry entry, InputStream content, ConfinedTree tree)
      throws IOException {
    String path = relative(entry.getName());
    Attributes attributes =
        new Attributes(
            hostId(entry.getLongUserId()),
            hostId(entry.getLongGroupId()),
            entry.getMode() & 07777,
            entry.getLastModifiedTime());
    if (entry.isDirectory()) {
      tree.folder(path, attributes);
    } else if (entry.isSymbolicLink()) {
      tree.symbolicLink(path, attributes, entry.getLinkName());
    } else if (entry.isLink()) {
      tree.hardLink(path, relative(entry.getLinkName()));
    } else if (entry.isFIFO()) {
      tree.fifo(path, attributes);
    } else if (!entry.isCharacterDevice() && !entry.isBlockDevice()) {
      tree.file(path, attributes, content);
    }
  }

  private int hostId(long id) throws IOException {
    if (id < 0 || id >= Installation.SANDBOX_IDS) {
      throw new IOException(
          "its owner is %d, and a sandbox has only the ids 0 to %d"
              .formatted(id, Installation.SANDBOX_IDS - 1));
    }
    return firstHostId + (int) id;
  }

  private static String relative(String name) throws IOException {
    if (name.length() > MAX_PATH_LENGTH || name.indexOf('\0') >= 0) {
      throw new IOException("that is no path that Linux accepts");
    }
    List<String> parts =
        Stream.of(name.split("/", -1))
            .filter(part -> !part.isEmpty() && !part.equals("."))
            .toList();
    if (parts.contains("..")) {
      throw new IOException("a path in an image cannot hold \"..\"");
    }
    return String.join("/", parts);
  }

  private static InputStream decompress(InputStream layer) throws IOException {
    InputStream input = new BufferedInputStream(layer, BUFFER_BYTES);
    input.mark(4);
    String magic = HexFormat.of().formatHex(input.readNBytes(4));
    input.reset();
    if (magic.startsWith("1f8b")) {
      return new GZIPInputStream(input, BUFFER_BYTES);
    }
    return magic.equals("28b52ffd") ? new ZstdInputStreamNoFinalizer(input) : input;
  }
}
