package dev.cubby.core.blob;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Keeps immutable files. A caller records an id in the store before it writes the blob, and forgets
 * the id after it deletes it, so no crash leaves a blob that nothing knows. Safe for many threads.
 */
public interface Blobs {
  /** Produces a blob's bytes. It may close the stream. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** What was written; {@code sha256} is in hexadecimal. */
  record Stored(long bytes, String sha256) {}

  /**
   * Writes a blob, which appears whole and lasting, or not at all. What {@code content} throws is
   * passed on.
   *
   * @throws CubbyException {@code NO_CAPACITY} when the host is nearly full
   */
  Stored write(BlobId id, Content content) throws IOException;

  /**
   * Opens a blob.
   *
   * @throws CubbyException {@code NOT_FOUND} if there is none
   */
  InputStream read(BlobId id) throws IOException;

  /**
   * Writes a local file with no name, for content that must be read more than once. It is gone once
   * it is closed or the server ends. Failures are as for {@link #write}.
   */
  FileChannel spool(Content content) throws IOException;

  /** Does nothing if there is none. */
  void delete(BlobId id);

  /** Those that the settings choose. {@code folder} is the server's own. */
  static Blobs open(Settings settings, Path folder) throws IOException {
    return settings.get(Settings.BLOBS_BUCKET).isEmpty()
        ? new DirectoryBlobs(folder(folder), settings)
        : new S3Blobs(folder.resolve("drafts"), settings);
  }

  /** Where they are without a bucket, each in a file that is named by its id. */
  static Path folder(Path servers) {
    return servers.resolve("blobs");
  }

  /** What {@link #read} throws for a blob that is not there. */
  static CubbyException gone(BlobId id, Exception cause) {
    return new CubbyException(
        ErrorCode.NOT_FOUND,
        "The stored file %s is gone from the server.".formatted(id),
        "Make it again.",
        cause);
  }
}
