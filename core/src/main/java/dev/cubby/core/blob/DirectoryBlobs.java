package dev.cubby.core.blob;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.settings.Settings;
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

/** Keeps each blob in a file, which is written among the drafts and then renamed. */
public final class DirectoryBlobs implements Blobs {
  private final Path folder;
  private final Drafts drafts;

  public DirectoryBlobs(Path folder, Settings settings) throws IOException {
    this.folder = folder;
    this.drafts = new Drafts(folder.resolve("drafts"), settings);
  }

  @Override
  public Stored write(BlobId id, Content content) throws IOException {
    Path draft = drafts.next();
    try {
      MessageDigest digest = DigestUtils.getSha256Digest();
      try (OutputStream out =
          new BufferedOutputStream(new DigestOutputStream(drafts.open(draft), digest), 1 << 16)) {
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
      throw Blobs.gone(id, e);
    }
  }

  @Override
  public FileChannel spool(Content content) throws IOException {
    return drafts.spool(content);
  }

  @Override
  public void delete(BlobId id) {
    try {
      Files.deleteIfExists(folder.resolve(id.value()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}
