package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.READ_ONLY;

import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.sdk.Profile;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.StopResult;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The jobs toolset's tools for sandboxes. */
final class JobSandboxTools {
  /** Most starts take less, and no caller needs to wait for one. */
  private static final Duration BRIEFLY = Duration.ofSeconds(1);

  private JobSandboxTools() {}

  record Paging(@Doc("The cursor that the page before returned.") @Nullable String cursor) {}

  record Creating(
      @Doc(
              "Any text of up to 200 characters that is new for each sandbox. For 7 days, a repeat"
                  + " with the same key returns the same sandbox; other input is a conflict.")
          String key,
      @Doc("End it this many seconds after it is admitted, even if busy. Above 0; default: never.")
          @Nullable Long ttlSeconds,
      @Doc(
              "End it after this many seconds with no execution, transfer or CDP connection. Above"
                  + " 0; default: never.")
          @Nullable Long idleSeconds) {}

  record Terminating(@Doc("End nothing; only say what would be lost.") @Nullable Boolean dryRun) {}

  /** A sandbox in this toolset's words. */
  record JobSandbox(
      String id,
      @Doc("A frozen or parked one wakes for the next job. The last four are final.")
          SandboxStatus state,
      @Nullable String reason,
      @Nullable Boolean created,
      Sandbox.Resources resources,
      long runtimeMs,
      long executions,
      long artifactBytes,
      Instant createdAt,
      @Nullable Instant expiresAt,
      @Nullable Instant idleExpiresAt,
      String dashboardUrl,
      @Nullable String instructions) {
    static JobSandbox of(Sandbox sandbox) {
      return new JobSandbox(
          sandbox.id(),
          sandbox.status(),
          sandbox.statusReason(),
          sandbox.created(),
          sandbox.resources(),
          sandbox.runtimeMs(),
          sandbox.executions(),
          sandbox.artifactBytes(),
          sandbox.createdAt(),
          sandbox.expiresAt(),
          sandbox.idleExpiresAt(),
          sandbox.dashboardUrl(),
          sandbox.instructions());
    }
  }

  record Listing(List<JobSandbox> sandboxes, @Nullable String cursor) {}

  record Ended(
      String id,
      SandboxStatus state,
      @Nullable String reason,
      boolean dryRun,
      @Nullable String wouldLose,
      String dashboardUrl) {}

  static Tool create(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_create",
        "Create a browser sandbox",
        """
        Create an isolated computer with Node, Playwright and a started Chromium, for one task. \
        Unless the owner chose otherwise it has 1 CPU, 1 GiB of memory and 128 MiB of files. It can \
        reach the public internet, but no private network. It is stored before the answer, and \
        takes executions at once, whatever its state. It lasts until sandbox_terminate, a deadline \
        that you set, or an execution's timeout or cancel.
        """,
        Set.of(IDEMPOTENT),
        Scope.WRITE,
        Shape.of(Creating.class),
        List.of(JobSandbox.class),
        (caller, arguments) ->
            JobSandbox.of(
                sandboxes.start(
                    caller,
                    arguments.as(StartRequest.class).toBuilder()
                        .profile(Profile.BROWSER)
                        .waitUpTo(BRIEFLY)
                        .build())));
  }

  static Tool get(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_get",
        "Describe a sandbox",
        """
        Describe a sandbox, also one that has ended: its state and the reason, its limits and \
        deadlines, and what it has used. Use it to learn why one is slow to start, or has ended. \
        Looking wakes nothing and renews no deadline.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Target.SHAPE,
        List.of(JobSandbox.class),
        (caller, arguments) -> JobSandbox.of(sandboxes.status(caller, Target.of(arguments))));
  }

  static Tool list(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_list",
        "List sandboxes",
        """
        List the project's browser sandboxes, ended ones too, newest first and 50 to a page. Use it \
        to check the connection, or to find a sandbox again. It wakes nothing and costs nothing.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Shape.of(Paging.class),
        List.of(Listing.class),
        (caller, arguments) -> {
          SandboxPage page =
              sandboxes.list(
                  caller,
                  new SandboxQuery(
                      true,
                      Profile.BROWSER,
                      null,
                      null,
                      null,
                      arguments.as(Paging.class).cursor()));
          return new Listing(page.sandboxes().stream().map(JobSandbox::of).toList(), page.cursor());
        });
  }

  static Tool terminate(Sandboxes sandboxes) {
    return new Tool(
        "sandbox_terminate",
        "Terminate a sandbox",
        """
        End a sandbox for good, from any state: its execution is cancelled, and its files and \
        cookies are deleted. Use it on your own sandbox once you have exported what you need. Its \
        artifacts and its executions' results stay for 7 days. Safe to repeat.
        """,
        Set.of(DESTRUCTIVE, IDEMPOTENT),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(Terminating.class)),
        List.of(Ended.class),
        (caller, arguments) -> {
          StopResult stop =
              sandboxes.stop(
                  caller,
                  Target.of(arguments),
                  Objects.equals(arguments.as(Terminating.class).dryRun(), true));
          return new Ended(
              stop.id(),
              stop.status(),
              stop.statusReason(),
              stop.dryRun(),
              stop.wouldLose(),
              stop.dashboardUrl());
        });
  }
}
