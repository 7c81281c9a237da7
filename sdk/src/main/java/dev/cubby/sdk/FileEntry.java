package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** A file, folder or link. */
public record FileEntry(
    String name,
    Type type,
    @Doc("In bytes.") long size,
    @Doc("Permissions in octal, such as 0644.") String mode,
    Instant modifiedAt) {

  /** What an entry is. */
  public enum Type {
    FILE,
    DIRECTORY,
    SYMLINK,
    OTHER
  }
}
