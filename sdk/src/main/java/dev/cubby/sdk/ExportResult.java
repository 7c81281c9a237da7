package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far an export has come. One path's failure does not affect the others. */
public record ExportResult(
    @Doc("Whether some paths are still being copied. Wait for them with exportId.")
        boolean stillRunning,
    @Doc("Absent if the sandbox has ended, so that nothing new was exported.")
        @Nullable String exportId,
    @Doc("In the order of their paths.") List<Artifact> artifacts,
    List<Failure> failed,
    @Doc("Says so if these are earlier exports of a sandbox that has ended.")
        @Nullable String notice) {

  /** Why a path gave no artifact. */
  public record Failure(String path, Problem problem) {}
}
