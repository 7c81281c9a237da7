package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;

import dev.cubby.core.build.Builds;
import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Scope;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Set;

/** The tool that runs cached builds. */
final class BuildTools {
  private BuildTools() {}

  static Tool build(Builds builds) {
    return new Tool(
        "sandbox_build",
        "Build, or reuse a build",
        """
        Run a slow command whose result follows from its input files, such as a compile or a \
        bundle, and cache it. If the same build has succeeded in any sandbox of the project, \
        nothing runs: out is restored, the original output is returned, and reused is true. The \
        same means: the files under dir (content, paths, execute bits and link targets; not \
        times) less exclude and out, with cmd, dir, out, the variables, the user, and the image \
        with its toolchains. It cannot see files outside dir, packages installed by hand, the \
        network or the clock: when those matter, use sandbox_exec. The paths of out are deleted \
        first, so never name sources there. A build is not cached if it fails, leaves a path of \
        out missing, changes its own inputs, or has another step beside it that is not readOnly; \
        message says which. Otherwise as sandbox_exec: if it is stillRunning, wait with \
        sandbox_procs, and it is cached when it ends.
        """,
        Set.of(DESTRUCTIVE, OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(BuildRequest.class)),
        List.of(ExecResult.class),
        (caller, arguments) ->
            builds.build(caller, Target.of(arguments), arguments.as(BuildRequest.class)));
  }
}
