package dev.cubby.server.rest;

import dev.cubby.core.execution.Executions;
import dev.cubby.core.sandbox.UsageTotals;
import dev.cubby.sdk.DayUsage;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ExecutionPage;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of executions, and of the totals that they count towards. */
final class ExecutionRoutes {
  private static final String ALL = " /v1/sandboxes/{id}/executions";
  private static final String ONE = ALL + "/{execution}";

  private ExecutionRoutes() {}

  record Await(@Doc("Seconds to wait for it to end (default 0).") @Nullable Double waitSec) {}

  record From(
      @Doc("The cursor of the last event that was read; the start by default.")
          @Nullable String cursor) {}

  record Day(@Doc("A UTC day, such as 2030-01-31; today by default.") @Nullable String day) {}

  static List<Route> of(Executions executions, UsageTotals usage) {
    return List.of(
        Route.of(
                "POST" + ALL,
                "execute",
                "Submit an ES module or an argv. It is stored before the answer, and runs once the"
                    + " sandbox is ready.")
            .body(ExecuteRequest.class)
            .returns(
                Execution.class,
                call ->
                    executions.execute(
                        call.caller(), call.sandbox(), call.body(ExecuteRequest.class))),
        Route.of(
                "GET" + ALL,
                "listExecutions",
                "List a sandbox's executions without their output, newest first, 50 to a page.")
            .query(SandboxRoutes.Paging.class)
            .returns(
                ExecutionPage.class,
                call ->
                    executions.list(
                        call.caller(),
                        call.sandbox(),
                        call.query(SandboxRoutes.Paging.class).cursor())),
        Route.of(
                "GET" + ONE,
                "getExecution",
                "Describe an execution with its output so far, also after its sandbox has ended.")
            .query(Await.class)
            .returns(
                Execution.class,
                call ->
                    executions.get(
                        call.caller(),
                        call.sandbox(),
                        call.path("execution"),
                        call.query(Await.class).waitSec())),
        Route.of(
                "DELETE" + ONE,
                "cancelExecution",
                "End an execution, and with terminateOnAbort its sandbox. Safe to repeat.")
            .query(SandboxRoutes.DryRun.class)
            .returns(
                Execution.class,
                call ->
                    executions.cancel(
                        call.caller(),
                        call.sandbox(),
                        call.path("execution"),
                        call.query(SandboxRoutes.DryRun.class).isSet())),
        Route.of(
                "GET" + ONE + "/stream",
                "streamExecution",
                "Stream an execution's raw output as it is written, one event to a line. Blank"
                    + " lines keep the connection alive; the last event has the execution.")
            .query(From.class)
            .responds(
                new Content.Lines(OutputEvent.class),
                call ->
                    ProcessRoutes.send(
                        call,
                        executions.open(
                            call.caller(),
                            call.sandbox(),
                            call.path("execution"),
                            call.query(From.class).cursor()))),
        Route.of(
                "GET /v1/usage",
                "getUsage",
                "Add up what the sandboxes that were admitted on one UTC day have used.")
            .query(Day.class)
            .returns(DayUsage.class, call -> usage.of(call.caller(), call.query(Day.class).day())));
  }
}
