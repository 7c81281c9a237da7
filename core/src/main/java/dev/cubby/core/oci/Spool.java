package dev.cubby.core.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.tar.Compression;
import dev.cubby.core.tar.RationedStream;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.utils.BoundedSeekableByteChannelInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A tar archive's files, readable in any order. They are kept end to end in one file that has no
 * name, so no path in the archive is ever opened, and not even a crash leaves anything behind.
 */
public final class Spool implements Closeable {
  private static final int MAX_ENTRIES = 10_000;
  private static final int MAX_NAME_LENGTH = 255;
  private static final int BUFFER_BYTES = 256 << 10;

  /** The library reads long names and extended headers into memory, and keeps some. */
  private static final long MAX_HEADER_BYTES = 32 << 10;

  private static final int MAX_KEPT_HEADERS = 100;
  private static final long MAX_PADDING_BYTES = 16 << 20;

  /** Where a spool may be, and how large. */
  public record Room(Path folder, long maxBytes, long reserveBytes) {}

  record Entry(long offset, long size, ImageDigest digest) {}

  private final Room room;
  private final FileChannel file;
  private final Map<String, Entry> files = new HashMap<>();
  private final Map<String, String> links = new HashMap<>();

  public Spool(Room room) throws IOException {
    HostSpace.require(room.folder(), room.reserveBytes());
    this.room = room;
    // On Linux the last option unlinks the file at once.
    this.file =
        FileChannel.open(
            room.folder().resolve("spool-" + Ids.randomText(12)),
            CREATE_NEW,
            READ,
            WRITE,
            DELETE_ON_CLOSE);
  }

  /** Refuses an archive that is too long whatever it holds. The length is -1 if unknown. */
  public void requireRoom(long announcedBytes) {
    if (announcedBytes > room.maxBytes() + MAX_ENTRIES * MAX_HEADER_BYTES + MAX_PADDING_BYTES) {
      throw tooLarge(Texts.bytes(room.maxBytes()));
    }
  }

  /** Reads a whole archive (plain, gzip or zstd), and leaves the stream open. */
  void fill(InputStream archive) {
    byte[] buffer = new byte[BUFFER_BYTES];
    try (RationedStream plain =
            new RationedStream(Compression.plain(CloseShieldInputStream.wrap(archive)));
        TarArchiveInputStream tar = new TarArchiveInputStream(plain, UTF_8.name())) {
      int count = 0;
      for (TarArchiveEntry header; (header = next(tar, plain)) != null; ) {
        if (++count > MAX_ENTRIES) {
          throw tooLarge("%,d files".formatted(MAX_ENTRIES));
        }
        String name = inside(header.getName());
        if (header.isSymbolicLink()) {
          links.put(name, inside(name + "/../" + header.getLinkName()));
        } else if (header.isLink()) {
          links.put(name, inside(header.getLinkName()));
        } else if (!header.isDirectory()) {
          files.put(name, append(tar, buffer));
        }
      }
      // Reading to the end makes a decompressor compare its checksum.
      plain.allow(MAX_PADDING_BYTES);
      plain.transferTo(OutputStream.nullOutputStream());
    } catch (IOException | IllegalArgumentException | ArithmeticException e) {
      throw new CubbyException(
          ErrorCode.INVALID,
          "The archive is cut short or damaged, or is no tar archive.",
          "Nothing was kept. Save it again, plain or compressed with gzip or zstd.",
          e);
    }
  }

  /** Follows a link, which {@code docker save} writes for a layer that occurs twice. */
  Optional<Entry> find(String name) {
    String path = inside(name);
    return Optional.ofNullable(files.get(links.getOrDefault(path, path)));
  }

  InputStream open(Entry entry) {
    return new BoundedSeekableByteChannelInputStream(entry.offset(), entry.size(), file);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static @Nullable TarArchiveEntry next(TarArchiveInputStream tar, RationedStream plain)
      throws IOException {
    plain.allow(MAX_HEADER_BYTES);
    TarArchiveEntry header = tar.getNextEntry();
    plain.allow(Long.MAX_VALUE);
    if (header != null
        && (!header.isCheckSumOK() || header.getExtraPaxHeaders().size() > MAX_KEPT_HEADERS)) {
      throw new IOException("A header is damaged");
    }
    return header;
  }

  private Entry append(InputStream content, byte[] buffer) throws IOException {
    long offset = file.position();
    MessageDigest hash = Digests.begin();
    for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
      if (file.position() + count > room.maxBytes()) {
        throw tooLarge(Texts.bytes(room.maxBytes()));
      }
      HostSpace.require(room.folder(), room.reserveBytes());
      hash.update(buffer, 0, count);
      write(ByteBuffer.wrap(buffer, 0, count));
    }
    return new Entry(offset, file.position() - offset, Digests.finish(hash));
  }

  /** Unchecked, so that the machine's failure is not blamed on the archive. */
  private void write(ByteBuffer bytes) {
    try {
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String inside(String path) {
    Deque<String> parts = new ArrayDeque<>();
    for (String part : path.split("/", -1)) {
      if (part.equals("..")) {
        if (parts.pollLast() == null) {
          throw Documents.damaged(
              "The archive holds \"%s\", which leaves its root."
                  .formatted(Texts.abbreviate(path, 100)));
        }
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.add(part);
      }
    }
    String name = String.join("/", parts);
    if (name.length() > MAX_NAME_LENGTH) {
      throw tooLarge("%d characters in a path".formatted(MAX_NAME_LENGTH));
    }
    return name;
  }

  private static CubbyException tooLarge(String limit) {
    return new CubbyException(
        ErrorCode.TOO_LARGE,
        "The archive holds more than %s.".formatted(limit),
        "Send a smaller one. Images must be from docker save or another OCI tool, not from docker"
            + " export. The owner can raise image.max-size.");
  }
}
