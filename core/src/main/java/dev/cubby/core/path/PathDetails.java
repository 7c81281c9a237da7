package dev.cubby.core.path;

import dev.cubby.sdk.FileEntry;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is at a path, with a link not followed.
 *
 * @param path absolute
 * @param owner a name, or else a number; likewise {@code group}
 * @param metadata the extended attributes in one namespace, named without it
 */
public record PathDetails(
    String path,
    FileEntry.Type type,
    int mode,
    long size,
    Instant modifiedAt,
    String owner,
    String group,
    @Nullable Target target,
    Map<String, String> metadata) {

  /**
   * Where a link leads in the end. If that is nowhere, the path is the link's own text, and the
   * type and mode are its own too.
   */
  public record Target(String path, FileEntry.Type type, int mode) {}
}
