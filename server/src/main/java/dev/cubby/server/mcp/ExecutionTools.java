package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;
import static dev.cubby.server.mcp.Tool.Hint.READ_ONLY;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.artifact.Exports;
import dev.cubby.core.execution.Executions;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ArtifactPage;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The jobs toolset's tools for executions and what they leave. */
final class ExecutionTools {
  private ExecutionTools() {}

  record Which(@Doc("The id that sandbox_execute returned.") String execution) {}

  record Await(
      @Doc("Seconds to wait for it to end (default 0). Keep it under 50.")
          @Nullable Double waitSec) {}

  record Cancelling(
      @Doc("Cancel nothing; only say what would be lost.") @Nullable Boolean dryRun) {}

  record Exporting(
      @Doc(
              "A file or folder, relative to /workspace and with no . or .. in it, such as"
                  + " out/page.png.")
          String path,
      @Doc("Its media type, such as image/png. Guessed by default.") @Nullable String type) {}

  static Tool execute(Executions executions) {
    return new Tool(
        "sandbox_execute",
        "Run a job",
        """
        Run an ES module or a program in a sandbox. It returns the execution's id and state at \
        once; wait for it with sandbox_execution. While another job runs it is refused as busy, but \
        a repeat with the same key always returns the first execution. If it times out, the sandbox \
        ends. The module ends when its work is done, but it must close a browser that it has \
        launched itself. Example:
        import { page } from "cubby";
        await page.goto("https://example.com");
        console.log(await page.title());
        await page.screenshot({ path: "page.png" });
        """,
        Set.of(IDEMPOTENT, OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(ExecuteRequest.class).requiring("key")),
        List.of(Execution.class),
        (caller, arguments) ->
            executions.execute(caller, Target.of(arguments), arguments.as(ExecuteRequest.class)));
  }

  static Tool execution(Executions executions) {
    return new Tool(
        "sandbox_execution",
        "Read an execution",
        """
        Get an execution's state, exit code and output, also while it runs and after its sandbox \
        has ended. Use it with waitSec until the state is succeeded, failed, timed_out or \
        cancelled. Of a stream over 64 KiB you get the head and the tail, with truncated: true; \
        write larger results to a file and export that. The source is never returned.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Target.SHAPE.plus(Shape.of(Which.class)).plus(Shape.of(Await.class)),
        List.of(Execution.class),
        (caller, arguments) ->
            executions.get(
                caller,
                Target.of(arguments),
                arguments.as(Which.class).execution(),
                arguments.as(Await.class).waitSec()));
  }

  static Tool cancel(Executions executions) {
    return new Tool(
        "sandbox_cancel",
        "Cancel an execution",
        """
        End an execution that is queued or running. That also ends a browser sandbox, with all \
        files that were not exported. Use it when a job is stuck or no longer wanted. One that has \
        ended already stays as it is, and so does its sandbox.
        """,
        Set.of(DESTRUCTIVE, IDEMPOTENT),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(Which.class)).plus(Shape.of(Cancelling.class)),
        List.of(Execution.class),
        (caller, arguments) ->
            executions.cancel(
                caller,
                Target.of(arguments),
                arguments.as(Which.class).execution(),
                Objects.equals(arguments.as(Cancelling.class).dryRun(), true)));
  }

  static Tool export(Exports exports) {
    return new Tool(
        "sandbox_export",
        "Export a file",
        """
        Keep a file of up to 8 MiB as an artifact, for 7 days and beyond the sandbox's end. Use it \
        for each result, between executions. Anyone who has the result's url can download it for 1 \
        hour; sandbox_artifacts gives a fresh one. The same path and content give the same \
        artifact, and changed content a new version. A folder comes as a tar.gz. Once the sandbox \
        has ended, you get what was last exported from that path.
        """,
        Set.of(IDEMPOTENT),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(Exporting.class)),
        List.of(Artifact.class),
        (caller, arguments) -> {
          Exporting exporting = arguments.as(Exporting.class);
          return exports.exportOne(
              caller, Target.of(arguments), exporting.path(), exporting.type());
        });
  }

  static Tool artifacts(Artifacts artifacts) {
    return new Tool(
        "sandbox_artifacts",
        "List artifacts",
        """
        List what was exported from a sandbox, also one that has ended: every version, newest \
        first and 100 to a page, each with a fresh url. Use it when a link has expired.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Target.SHAPE.plus(Shape.of(JobSandboxTools.Paging.class)),
        List.of(ArtifactPage.class),
        (caller, arguments) ->
            artifacts.list(
                caller, Target.of(arguments), arguments.as(JobSandboxTools.Paging.class).cursor()));
  }
}
