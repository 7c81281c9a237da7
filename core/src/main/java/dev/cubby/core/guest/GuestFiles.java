package dev.cubby.core.guest;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.FileEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox's files as one user sees them. Paths are absolute and resolved inside the sandbox.
 *
 * <p>Failures name the path: {@code NOT_FOUND}, {@code FORBIDDEN}, {@code INVALID} (the wrong kind
 * of thing, such as a folder, FIFO or device where a file is needed), {@code TOO_LARGE} (disk
 * full). An {@link IOException} always comes from the caller's own stream.
 */
public interface GuestFiles {
  /** Tells a full disk from the other things that are too large. */
  static boolean isDiskFull(CubbyException failure) {
    return failure.getCause() instanceof Failures.DiskFull;
  }

  /** Describes what {@code path} leads to, following links. */
  FileEntry stat(String path);

  /**
   * A folder's entries, unsorted and with links not followed; {@code TOO_LARGE} past {@code limit}.
   */
  List<FileEntry> list(String path, int limit);

  /** Copies up to {@code length} bytes of a regular file. A refusal comes before any byte. */
  void read(String path, long offset, long length, OutputStream target) throws IOException;

  /**
   * Replaces a file atomically, making its parent folders. An existing file keeps its mode and
   * owner, and a link is written through. If {@code content} fails, the old file is intact and no
   * temporary file remains.
   *
   * @param mode overrides the mode: otherwise the old one, or 0644
   * @return the bytes written
   */
  long write(String path, @Nullable Integer mode, InputStream content) throws IOException;

  /**
   * Writes what is inside a folder as a tar archive with relative names, keeping modes, times,
   * links and empty folders. A refusal of {@code path} itself comes before any byte.
   */
  void readTree(String path, OutputStream tar) throws IOException;

  /**
   * Unpacks a tar archive into a folder, making it if missing. Each file is replaced atomically.
   *
   * @return the bytes of content written
   * @throws CubbyException {@code INVALID} for a damaged archive or a name that leaves the folder
   */
  long writeTree(String path, InputStream tar) throws IOException;
}
