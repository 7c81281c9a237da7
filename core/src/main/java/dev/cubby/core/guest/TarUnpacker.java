package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.tar.RationedStream;
import dev.cubby.sdk.CubbyException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Turns a tar archive, gzipped or not, into the entries that a guest takes. */
public final class TarUnpacker {
  private static final int BUFFER_BYTES = 64 << 10;

  /** The library reads long names and extended headers into memory, recursively. */
  private static final long MAX_HEADER_BYTES = 256 << 10;

  /** More than any tar program pads an archive with. */
  private static final long MAX_PADDING_BYTES = 16 << 20;

  /** Takes one entry, and returns the bytes of its content. */
  public interface Visitor {
    long visit(TarArchiveEntry header, InputStream content) throws IOException;
  }

  private TarUnpacker() {}

  /** Returns the bytes of content, and leaves {@code archive} open. */
  static long unpack(InputStream archive, Upload upload) throws IOException {
    return read(archive, (header, content) -> send(header, content, upload));
  }

  /** Reads an archive as unpacking does, with the same refusals of a damaged one. */
  public static long read(InputStream archive, Visitor visitor) throws IOException {
    Source source = new Source(archive);
    try (RationedStream plain = new RationedStream(decompress(source));
        StrictTar tar = new StrictTar(plain)) {
      long size = 0;
      TarArchiveEntry header = nextHeader(tar, plain);
      while (header != null) {
        size += visitor.visit(header, tar);
        header = nextHeader(tar, plain);
      }
      // Reading to the end makes gzip compare its checksum.
      plain.allow(MAX_PADDING_BYTES);
      plain.transferTo(OutputStream.nullOutputStream());
      return size;
    } catch (IOException
        | UncheckedIOException
        | IllegalArgumentException
        | ArithmeticException e) {
      if (source.failure != null) {
        throw source.failure;
      }
      throw CubbyException.invalid(
          "The archive is damaged, or is not a tar archive: %s"
              .formatted(
                  Failures.quotable(e.getMessage() == null ? "it ends early" : e.getMessage())),
          "Make it anew, for example with: tar -C FOLDER -c .");
    }
  }

  private static InputStream decompress(InputStream source) throws IOException {
    InputStream buffered = new BufferedInputStream(source, BUFFER_BYTES);
    buffered.mark(2);
    byte[] magic = buffered.readNBytes(2);
    buffered.reset();
    if (!GzipCompressorInputStream.matches(magic, magic.length)) {
      return buffered;
    }
    return GzipCompressorInputStream.builder()
        .setInputStream(buffered)
        .setDecompressConcatenated(true)
        .get();
  }

  private static @Nullable TarArchiveEntry nextHeader(StrictTar tar, RationedStream plain)
      throws IOException {
    plain.allow(MAX_HEADER_BYTES);
    TarArchiveEntry header = tar.getNextEntry();
    plain.allow(Long.MAX_VALUE);
    if (header != null && !header.isCheckSumOK()) {
      throw new IOException("a header has the wrong checksum");
    }
    return header;
  }

  private static long send(TarArchiveEntry header, InputStream content, Upload upload)
      throws IOException {
    String name = relative(header.getName());
    int kind = kindOf(header);
    // The folder itself keeps its own mode, and a sandbox has no use for devices.
    if (name.isEmpty() || kind == Entry.OTHER) {
      return 0;
    }
    String link = kind == Entry.HARD_LINK ? relative(header.getLinkName()) : header.getLinkName();
    Instant modifiedAt = header.getLastModifiedTime().toInstant();
    upload.send(new Entry(kind, header.getMode(), 0, modifiedAt, name, link).toMessage(UTF_8));
    return kind == Entry.FILE ? upload.sendContent(content) : 0;
  }

  private static int kindOf(TarArchiveEntry header) {
    if (header.isSymbolicLink()) {
      return Entry.SYMLINK;
    } else if (header.isLink()) {
      return Entry.HARD_LINK;
    } else if (header.isDirectory()) {
      return Entry.FOLDER;
    }
    boolean special = header.isFIFO() || header.isCharacterDevice() || header.isBlockDevice();
    return special ? Entry.OTHER : Entry.FILE;
  }

  /** An entry's name without needless parts. Refuses one that leaves the folder. */
  public static String relative(String name) {
    List<String> parts =
        Arrays.stream(name.split("/"))
            .filter(part -> !part.isEmpty() && !part.equals("."))
            .toList();
    if (name.startsWith("/") || parts.contains("..")) {
      throw CubbyException.invalid(
          "The archive holds %s, which leaves the folder.".formatted(Failures.quotable(name)),
          "Make it with relative names, for example with: tar -C FOLDER -c .");
    }
    return String.join("/", parts);
  }

  /** The caller's stream: remembers its failure, to tell that from damage, and stays open. */
  private static final class Source extends ProxyInputStream {
    @Nullable IOException failure;

    Source(InputStream archive) {
      super(archive);
    }

    @Override
    protected void handleIOException(IOException e) throws IOException {
      failure = e;
      throw e;
    }

    @Override
    public void close() {}
  }

  /** The library takes an archive that was cut off between two entries for a whole one. */
  private static final class StrictTar extends TarArchiveInputStream {
    private boolean sawEndMark;

    StrictTar(InputStream plain) {
      super(plain, UTF_8.name());
    }

    @Override
    protected byte @Nullable [] readRecord() throws IOException {
      byte[] record = super.readRecord();
      if (record == null && !sawEndMark) {
        throw new IOException("it ends early");
      }
      sawEndMark |= isEOFRecord(record);
      return record;
    }
  }
}
