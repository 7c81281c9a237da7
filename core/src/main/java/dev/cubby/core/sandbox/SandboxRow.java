package dev.cubby.core.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox as stored.
 *
 * @param notice what its next command's result must say
 * @param failure why its last start failed, until it is tried again
 * @param obtained its image, once that has been pulled or built
 * @param ending the final status that it will have once it has stopped
 * @param epoch rises with each move and each new holder, so a stale row can move nothing
 * @param guestPass the sealed token, if its guest asks for one
 * @param unplaced whether it is queued because the runtime has no room for it
 * @param everReady whether it has ever run
 */
public record SandboxRow(
    SandboxId id,
    ProjectId project,
    @Nullable String name,
    @Nullable String goal,
    SandboxStatus status,
    @Nullable String reason,
    @Nullable String notice,
    @Nullable Problem failure,
    @Nullable SandboxStatus ending,
    Instant statusSince,
    long epoch,
    Sandbox.Resources resources,
    Isolation isolation,
    Rules rules,
    ImageSource.Wish wish,
    @Nullable Image obtained,
    Map<String, String> env,
    SandboxDisk disk,
    @Nullable String guestSocket,
    @Nullable String guestPass,
    boolean unplaced,
    boolean everReady,
    Instant createdAt,
    Instant lastUsedAt,
    @Nullable Instant endedAt,
    @Nullable Instant expiresAt,
    @Nullable Duration idleTimeout,
    @Nullable String conversation,
    String actor,
    long steps,
    long executions,
    Duration earlierRuntime,
    long artifactBytes) {

  /** The time that it has spent ready. */
  Duration runtime(Instant now) {
    return status == SandboxStatus.READY
        ? earlierRuntime.plus(Duration.between(statusSince, now))
        : earlierRuntime;
  }

  /** Whether it has ended or is ending, so that it can never be used again. */
  public boolean isOver() {
    return status.isFinal() || status == SandboxStatus.STOPPING;
  }

  /** Only for a sandbox that has been ready. */
  public Image image() {
    return requireNonNull(obtained);
  }

  /** Throws {@code ENDED} if it {@link #isOver}. */
  public void requireUnfinished() {
    if (isOver()) {
      throw new CubbyException(
          ErrorCode.ENDED,
          "Sandbox %s is %s. %s".formatted(id, Json.name(status), reason),
          disk.workspace() == null
              ? "Start a new sandbox. This one's steps and logs can still be read."
              : "Start a new sandbox in the workspace %s.".formatted(disk.workspace()));
    }
  }

  /** Whether its start waits for an image or for a copy, which have their own time limits. */
  boolean isPreparing() {
    return status == SandboxStatus.STARTING
        && (obtained == null || (!disk.made() && disk.last() != null));
  }

  boolean isComing() {
    return status == SandboxStatus.QUEUED || status == SandboxStatus.STARTING;
  }

  /** The account that commands and file operations use when the caller names none. */
  public String user(@Nullable String chosen) {
    return requireNonNullElse(
        Texts.label("user", chosen, 100), image().user().isEmpty() ? "0" : image().user());
  }

  /** The directory in which commands start. */
  public String directory() {
    return image().directory().isEmpty() ? "/workspace" : image().directory();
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

  /**
   * As {@link #resolve}, for a file that a caller moves. Its profile may allow only plain paths.
   */
  public String resolveFile(String field, String path) {
    if (rules.isBrowser() && !path.equals(".")) {
      String shown = Texts.abbreviate(path, 200);
      if (path.startsWith("/")) {
        throw CubbyException.invalid(
            "\"%s\" is an absolute path, and a browser sandbox takes only relative ones."
                .formatted(shown),
            "Write it as from %s, such as page.png or out/report.pdf.".formatted(directory()));
      }
      if (("/" + path + "/").matches("(?s).*/\\.\\.?/.*")) {
        throw CubbyException.invalid(
            "\"%s\" has a . or .. in it, which a browser sandbox does not take.".formatted(shown),
            "Name the file from %s down, such as page.png or out/report.pdf."
                .formatted(directory()));
      }
    }
    return resolve(field, path);
  }

  SandboxSpec spec() {
    return new SandboxSpec(id, epoch, disk.id(), image().digest(), limits(resources), isolation);
  }

  static Limits limits(Sandbox.Resources resources) {
    return new Limits(
        resources.cpus(),
        resources.memoryMiB() << 20,
        resources.processes(),
        resources.diskMiB() << 20);
  }
}
