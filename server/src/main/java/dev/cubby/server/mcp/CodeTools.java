package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.artifact.Picture;
import dev.cubby.core.interpreter.Cells;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.server.wire.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tool of the code interpreter. */
final class CodeTools {
  private CodeTools() {}

  /** A cell in this toolset's words: a model needs no HTML beside the text. */
  record Ran(
      @Nullable Boolean ok,
      boolean stillRunning,
      @Nullable String notice,
      @Nullable String value,
      Cell.@Nullable Failure error,
      String stdout,
      String stderr,
      List<Shown> displays,
      boolean truncated,
      String context,
      String execId,
      String stepId,
      String dashboardUrl) {}

  record Shown(@Nullable String text, @Nullable String imageUrl, @Nullable String artifactId) {}

  static Tool code(Cells cells, Artifacts artifacts) {
    return new Tool(
        "sandbox_code",
        "Run code in a notebook",
        """
        Run Python, JavaScript, TypeScript or bash on a Jupyter kernel whose variables last from call \
        to call. Use it to explore data and draw charts; for builds and tests, use sandbox_exec. \
        Start the sandbox with toolchains: ["jupyter"], which has pandas, scipy and matplotlib.
        - Returns stdout and stderr (16 KiB each), value (the last expression), and charts as images. \
        An exception is a normal result, with ok: false and its traceback.
        - If it is stillRunning, call again with code "" and the same context to wait on. To \
        interrupt it, stop its execId with sandbox_procs.
        - Each call is a step, and can change any file. Variables are lost when the sandbox is parked or \
        rewound, and a fork has none; the result's notice says when they were lost.
        """,
        Set.of(DESTRUCTIVE, OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(CellRequest.class)),
        List.of(Illustrated.class),
        (caller, arguments) ->
            illustrated(
                caller,
                artifacts,
                cells.run(caller, Target.of(arguments), arguments.as(CellRequest.class))));
  }

  /** A picture that does not fit is still there by its link. */
  private static Illustrated illustrated(Caller caller, Artifacts artifacts, Cell cell) {
    List<Shown> shown =
        cell.displays().stream()
            .filter(each -> each.text() != null || each.image() != null)
            .map(each ->
                each.image() == null
                    ? new Shown(each.text(), null, null)
                    : new Shown(each.text(), each.image().url(), each.image().id()))
            .toList();
    Ran ran =
        new Ran(
            cell.ok(),
            cell.stillRunning(),
            cell.notice(),
            cell.value(),
            cell.error(),
            cell.stdout(),
            cell.stderr(),
            shown,
            cell.truncated(),
            cell.context(),
            cell.execId(),
            cell.stepId(),
            cell.dashboardUrl());
    List<Picture> pictures = new ArrayList<>();
    int room = Illustrated.roomBeside(ran);
    for (Shown each : shown) {
      if (each.artifactId() != null) {
        Optional<Picture> picture = artifacts.picture(caller, each.artifactId(), room);
        picture.ifPresent(pictures::add);
        room -= picture.map(fits -> fits.base64().length() / 4 * 3).orElse(0);
      }
    }
    return new Illustrated(ran, pictures);
  }
}
