package dev.cubby.server.rest;

import dev.cubby.core.interpreter.Cells;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.CodeContextList;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of a sandbox's code interpreter. */
final class CellRoutes {
  private static final String ONE = " /v1/sandboxes/{id}";

  private CellRoutes() {}

  record Await(@Doc("Seconds to wait for it to end (default 45).") @Nullable Double waitSec) {}

  static List<Route> of(Cells cells) {
    return List.of(
        Route.of(
                "POST" + ONE + "/cells",
                "runCell",
                "Run code in a context, whose variables last from one cell to the next.")
            .body(CellRequest.class)
            .returns(
                Cell.class,
                call -> cells.run(call.caller(), call.sandbox(), call.body(CellRequest.class))),
        Route.of(
                "GET" + ONE + "/cells/{execId}",
                "awaitCell",
                "Wait for a cell, and get all that it has given.")
            .query(Await.class)
            .returns(
                Cell.class,
                call ->
                    cells.await(
                        call.caller(),
                        call.sandbox(),
                        call.path("execId"),
                        call.query(Await.class).waitSec())),
        Route.of("GET" + ONE + "/contexts", "listContexts", "List the contexts in which code runs.")
            .returns(
                CodeContextList.class,
                call -> cells.contexts().list(call.caller(), call.sandbox())),
        Route.of(
                "DELETE" + ONE + "/contexts/{context}",
                "deleteContext",
                "End a context's kernel, and with it its variables.")
            .query(SandboxRoutes.DryRun.class)
            .returns(
                Removal.class,
                call ->
                    cells
                        .contexts()
                        .delete(
                            call.caller(),
                            call.sandbox(),
                            call.path("context"),
                            call.query(SandboxRoutes.DryRun.class).isSet())));
  }
}
