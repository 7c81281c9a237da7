package dev.cubby.core.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox as stored.
 *
 * @param ending the final status that it will have once it has stopped
 * @param epoch rises with each move and each new holder, so a stale row can move nothing
 * @param everReady whether it has ever run, and so has a disk with someone's work on it
 */
public record SandboxRow(
    SandboxId id,
    @Nullable String name,
    @Nullable String goal,
    SandboxStatus status,
    @Nullable String reason,
    @Nullable SandboxStatus ending,
    Instant statusSince,
    long epoch,
    Sandbox.Resources resources,
    Image image,
    Map<String, String> env,
    DiskId disk,
    @Nullable Long diskBytes,
    @Nullable String guestSocket,
    boolean everReady,
    Instant createdAt,
    Instant lastUsedAt,
    @Nullable Instant endedAt,
    @Nullable Instant expiresAt,
    @Nullable Duration idleTimeout,
    @Nullable String conversation,
    long steps,
    long executions) {

  /** Whether it has ended or is ending, so that it can never be used again. */
  public boolean isOver() {
    return status.isFinal() || status == SandboxStatus.STOPPING;
  }

  boolean isComing() {
    return status == SandboxStatus.QUEUED || status == SandboxStatus.STARTING;
  }

  /** The account that commands and file operations use when the caller names none. */
  public String user(@Nullable String chosen) {
    return requireNonNullElse(
        Texts.label("user", chosen, 100), image.user().isEmpty() ? "0" : image.user());
  }

  /** The directory in which commands start. */
  public String directory() {
    return image.directory().isEmpty() ? "/workspace" : image.directory();
  }

  /** Makes a caller's path absolute. Only the sandbox can say what {@code ..} and links mean. */
  public String resolve(String field, String path) {
    if (path.isEmpty() || Texts.withoutNul(field, path).getBytes(UTF_8).length > 4000) {
      throw CubbyException.invalid(
          field + " is empty or longer than 4,000 bytes.",
          "Give a path such as src/main.py or /etc/hosts.");
    }
    if (path.equals("~") || path.startsWith("~/")) {
      throw CubbyException.invalid(
          field + " starts with ~, which only a shell expands.",
          "Write the home folder out, such as /root or /home/user.");
    }
    return path.startsWith("/") ? path : directory().replaceFirst("/$", "") + "/" + path;
  }

  SandboxSpec spec() {
    return new SandboxSpec(
        id,
        epoch,
        disk,
        image.digest(),
        new Limits(
            resources.cpus(),
            resources.memoryMiB() << 20,
            resources.processes(),
            resources.diskMiB() << 20));
  }
}
