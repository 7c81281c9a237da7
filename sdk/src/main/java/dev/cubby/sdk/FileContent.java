package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** One page of a file. */
public record FileContent(
    String path,
    @Doc("Bytes in the whole file.") long size,
    @Doc("Pass this as offset for the next page; absent on the last.") @Nullable Long nextOffset,
    Encoding encoding,
    @Nullable String notice,
    String content) {

  /** How bytes are written in JSON. */
  public enum Encoding {
    UTF8,
    BASE64
  }
}
