package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks to keep files and folders of a sandbox as artifacts. */
public record ExportRequest(
    @Doc("Up to 20 files or folders: absolute, or relative to where commands start.")
        List<String> paths,
    @Doc("The media type of the files, such as text/csv. Guessed by default.")
        @Nullable String type,
    @Doc("Seconds to wait before the result says stillRunning (default 45).")
        @Nullable Double waitSec) {

  public static ExportRequest of(String... paths) {
    return new ExportRequest(List.of(paths), null, null);
  }
}
