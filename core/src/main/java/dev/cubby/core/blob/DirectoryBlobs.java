package dev.cubby.core.blob;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.ProxyOutputStream;

/** Keeps each blob in a file, which is written among the drafts and then renamed. */
public final class DirectoryBlobs implements Blobs {
  private static final long CHECK_EVERY_BYTES = 8 << 20;

  private final Path folder;
  private final Path drafts;
  private final long reserveBytes;

  /** Also throws away the drafts of an earlier server. */
  public DirectoryBlobs(Path folder, Settings settings) throws IOException {
    this.folder = folder;
    this.drafts = Files.createDirectories(folder.resolve("drafts"));
    this.reserveBytes = settings.get(Settings.DISK_RESERVE);
    FileUtils.cleanDirectory(drafts.toFile());
  }

  @Override
  public Stored write(BlobId id, Content content) throws IOException {
    HostSpace.require(folder, reserveBytes);
    Path draft = drafts.resolve(Ids.randomText(12));
    try {
      MessageDigest digest = DigestUtils.getSha256Digest();
      try (OutputStream out =
          new BufferedOutputStream(
              new DigestOutputStream(guarded(Files.newOutputStream(draft)), digest), 1 << 16)) {
        content.writeTo(out);
      }
      sync(draft);
      long bytes = Files.size(draft);
      Files.move(draft, folder.resolve(id.value()), StandardCopyOption.ATOMIC_MOVE);
      sync(folder);
      return new Stored(bytes, HexFormat.of().formatHex(digest.digest()));
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public InputStream read(BlobId id) throws IOException {
    try {
      return Files.newInputStream(folder.resolve(id.value()));
    } catch (NoSuchFileException e) {
      throw new CubbyException(
          ErrorCode.NOT_FOUND,
          "The stored file %s is gone from the server.".formatted(id),
          "Make it again.",
          e);
    }
  }

  @Override
  public FileChannel spool(Content content) throws IOException {
    HostSpace.require(folder, reserveBytes);
    Path draft = drafts.resolve(Ids.randomText(12));
    try {
      try (OutputStream out =
          new BufferedOutputStream(guarded(Files.newOutputStream(draft)), 1 << 16)) {
        content.writeTo(out);
      }
      return FileChannel.open(draft);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void delete(BlobId id) {
    try {
      Files.deleteIfExists(folder.resolve(id.value()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private OutputStream guarded(OutputStream file) {
    return new ProxyOutputStream(file) {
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

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}
