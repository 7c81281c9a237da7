package dev.cubby.core.template;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One version of a template: built from steps, or saved from a sandbox.
 *
 * @param blueprint there once it has a snapshot
 */
public record TemplateBuild(
    String id,
    String templateId,
    Status status,
    Terms terms,
    @Nullable Blueprint blueprint,
    @Nullable Failure failure,
    Instant createdAt) {
  /** It waits until it has been given its steps. */
  public enum Status {
    WAITING,
    BUILDING,
    READY,
    ERROR
  }

  /** The tags that it gets once it is ready, and the size of its sandboxes. */
  public record Terms(List<String> tags, @Nullable Double cpus, @Nullable Long memoryMiB) {}

  /** {@code step} counts from 1, or is {@code base} or {@code finalize}. */
  public record Failure(@Nullable String step, String message) {}
}
