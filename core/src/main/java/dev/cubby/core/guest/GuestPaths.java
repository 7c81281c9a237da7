package dev.cubby.core.guest;

import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.OpenFile;
import dev.cubby.core.path.PathDetails;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A sandbox's files with root's rights, on behalf of one user, who owns what is created. Metadata
 * is the extended attributes of one namespace. Paths and failures are as in {@link GuestFiles}.
 */
public interface GuestPaths {
  /** Empty if the sandbox has no such user. */
  Optional<String> home();

  PathDetails describe(String path);

  /**
   * What is in a folder and {@code depth - 1} levels below: depth first, and sorted by bytes. Only
   * {@code folder} itself may be a link that is followed.
   *
   * @throws dev.cubby.sdk.CubbyException {@code TOO_LARGE} past 50,000 entries or 16 MiB
   */
  List<PathDetails> list(String folder, int depth);

  OpenFile open(String path);

  /**
   * As {@link GuestFiles#write}, but the file passes to the user, and has exactly this metadata.
   *
   * @return the bytes written
   */
  long put(String path, Map<String, String> metadata, InputStream content) throws IOException;

  /** Makes a folder and those above it; false if it was there. */
  boolean makeFolder(String path);

  /** Renames within a file system, making the folders above {@code destination}. */
  void move(String path, String destination);

  /** As {@link GuestTrees#remove}. */
  void remove(String path);

  /** Returns once every later change will be reported. */
  FolderWatch watch(String folder, FolderWatch.Options options);
}
