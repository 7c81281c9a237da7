package dev.cubby.core.upload;

import dev.cubby.core.call.Budget;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** A hostile zip archive. Only its directory, at the end, has the modes and links. */
final class Zip implements Closeable {
  /** What a byte of the directory is charged, since it grows when it is parsed. */
  private static final int MEMORY_PER_BYTE = 4;

  private final ZipFile archive;

  private Zip(ZipFile archive) {
    this.archive = archive;
  }

  /** The library reads the whole directory into memory, so what it may read is bounded. */
  static Zip open(SeekableByteChannel file, long maxDirectoryBytes, Budget.Share memory) {
    AtomicLong read = new AtomicLong();
    Watched watched =
        new Watched(
            file,
            bytes -> {
              if (read.addAndGet(bytes) > maxDirectoryBytes) {
                throw new CubbyException(
                    ErrorCode.TOO_LARGE,
                    "The zip archive's list of files is over %s. Nothing was unpacked."
                        .formatted(Texts.bytes(maxDirectoryBytes)),
                    "Send it as tar.gz, which may hold more files.");
              }
              memory.take((long) bytes * MEMORY_PER_BYTE);
            });
    try {
      ZipFile archive =
          ZipFile.builder().setSeekableByteChannel(watched).setIgnoreLocalFileHeader(true).get();
      watched.onRead = _ -> {};
      requireNoOverlap(archive, file.size());
      return new Zip(archive);
    } catch (IOException | RuntimeException e) {
      throw failure(e);
    }
  }

  /** Its entries as a tar archive, from the first. A fault in them is a {@link CubbyException}. */
  InputStream asTar() {
    return new ZipAsTar(archive);
  }

  @Override
  public void close() throws IOException {
    archive.close();
  }

  static CubbyException failure(Exception cause) {
    return cause instanceof CubbyException known
        ? known
        : new CubbyException(
            ErrorCode.INVALID,
            "The zip archive is damaged or incomplete. Nothing was unpacked.",
            "Make it anew, and upload it again.",
            cause);
  }

  /** Entries that share their bytes could make a small file take days to read. */
  private static void requireNoOverlap(ZipFile archive, long size) throws IOException {
    long left = size;
    for (ZipArchiveEntry entry : Collections.list(archive.getEntries())) {
      left -= entry.getCompressedSize();
      if (left < 0) {
        throw new IOException("The entries take more than the whole file");
      }
    }
  }

  private static final class Watched implements SeekableByteChannel {
    private final SeekableByteChannel file;
    IntConsumer onRead;

    Watched(SeekableByteChannel file, IntConsumer onRead) {
      this.file = file;
      this.onRead = onRead;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      int count = file.read(target);
      onRead.accept(Math.max(count, 0));
      return count;
    }

    @Override
    public long position() throws IOException {
      return file.position();
    }

    @Override
    public SeekableByteChannel position(long position) throws IOException {
      file.position(position);
      return this;
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public int write(ByteBuffer source) {
      throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
      throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
      return file.isOpen();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
