package dev.cubby.core.path;

import java.util.List;

/**
 * The changes in a folder, in order. They wait in the sandbox until they are read; if too many
 * gather, reading fails with {@code CONFLICT}. It fails with {@code UNAVAILABLE} once the sandbox's
 * processes are gone. For one thread at a time; only {@link #close} may come from another.
 */
public interface FolderWatch extends AutoCloseable {
  /**
   * What to watch for.
   *
   * @param recursive also in the folders below, present and future; links are not followed
   * @param details whether each change comes with the details of its path
   */
  record Options(boolean recursive, boolean details) {}

  /** Waits for as long as it takes. */
  PathChange next();

  /** The changes made before this call; of very many, the rest come with the next. */
  List<PathChange> drain();

  @Override
  void close();
}
