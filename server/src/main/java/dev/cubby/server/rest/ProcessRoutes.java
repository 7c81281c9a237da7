package dev.cubby.server.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.Core;
import dev.cubby.core.process.Events;
import dev.cubby.core.process.Logs;
import dev.cubby.core.process.Processes;
import dev.cubby.sdk.AttachMessage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.OutputPage;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.ProcessList;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.Exchange;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.jspecify.annotations.Nullable;

/** The routes of commands and their logs. */
final class ProcessRoutes {
  private static final String ALL = " /v1/sandboxes/{id}/processes";
  private static final String ONE = ALL + "/{execId}";

  private ProcessRoutes() {}

  record Await(
      @Doc("Seconds to wait for it to end (default 45).") @Nullable Double waitSec,
      @Doc("Return only the last this many bytes of each stream, at most 65,536.")
          @Nullable Integer tailBytes) {}

  record Page(
      @Doc("Where to read on from; the start by default.") @Nullable String cursor,
      @Doc("Seconds to wait for new output (default 0).") @Nullable Double waitSec) {}

  record Follow(
      @Doc("Where to read on from; the start by default.") @Nullable String cursor,
      @Doc("Go on until the command ends.") @Nullable Boolean follow) {}

  static List<Route> of(Core core, ServerWebSocketContainer webSockets) {
    Processes processes = core.processes();
    return List.of(
        Route.of(
                "POST" + ALL,
                "exec",
                "Run a command. A non-zero exit is a normal result, and a dropped connection"
                    + " cancels nothing.")
            .body(ExecRequest.class)
            .returns(
                ExecResult.class,
                call ->
                    processes.exec(call.caller(), call.sandbox(), call.body(ExecRequest.class))),
        Route.of(
                "GET" + ALL,
                "listProcesses",
                "List the commands that still have processes, and the latest 20.")
            .returns(ProcessList.class, call -> processes.list(call.caller(), call.sandbox())),
        Route.of(
                "GET" + ONE,
                "awaitProcess",
                "Wait for a command to end. This also works after its sandbox has ended.")
            .query(Await.class)
            .returns(
                ExecResult.class,
                call -> {
                  Await query = call.query(Await.class);
                  return processes.await(
                      call.caller(),
                      call.sandbox(),
                      call.path("execId"),
                      query.waitSec(),
                      query.tailBytes());
                }),
        Route.of(
                "DELETE" + ONE,
                "stopProcess",
                "End a command's whole tree: TERM, then KILL after 1.5 s. Safe to repeat.")
            .query(SandboxRoutes.DryRun.class)
            .returns(
                ExecResult.class,
                call ->
                    processes.stop(
                        call.caller(),
                        call.sandbox(),
                        call.path("execId"),
                        call.query(SandboxRoutes.DryRun.class).isSet(),
                        null)),
        Route.of("POST" + ONE + "/input", "writeProcessInput", "Feed a command's standard input.")
            .body(ProcessInputRequest.class)
            .returns(
                ExecResult.class,
                call ->
                    processes.write(
                        call.caller(),
                        call.sandbox(),
                        call.path("execId"),
                        call.body(ProcessInputRequest.class))),
        Route.of(
                "GET" + ONE + "/output",
                "readOutput",
                "Read a command's log as clean text, 16 KiB of each stream to a page.")
            .query(Page.class)
            .returns(
                OutputPage.class,
                call -> {
                  Page query = call.query(Page.class);
                  return core.logs()
                      .page(
                          call.caller(),
                          call.sandbox(),
                          call.path("execId"),
                          query.cursor(),
                          query.waitSec());
                }),
        Route.of(
                "GET" + ONE + "/stream",
                "streamOutput",
                "Stream a command's raw log, one event to a line. Blank lines keep the connection"
                    + " alive; the last event has the result.")
            .query(Follow.class)
            .responds(new Content.Lines(OutputEvent.class), call -> stream(core.logs(), call)),
        Route.of(
                "GET /v1/sandboxes/{id}/attach",
                "attach",
                "Run a command over a WebSocket, in a terminal or with pipes, losing no output."
                    + " Send an ExecRequest first; then binary frames are its input, and text"
                    + " frames are AttachMessages. A binary frame from the server is a byte (1"
                    + " stdout, 2 stderr) and then output. Closing the socket stops the command.")
            .responds(
                new Content.Socket(List.of(ExecRequest.class, AttachMessage.class)),
                call -> attach(core, webSockets, call)));
  }

  private static void stream(Logs logs, Call call) throws IOException {
    Follow query = call.query(Follow.class);
    send(
        call,
        logs.open(
            call.caller(),
            call.sandbox(),
            call.path("execId"),
            query.cursor(),
            Objects.equals(query.follow(), true)));
  }

  static void send(Call call, Events reader) throws IOException {
    call.exchange().stream(
        Content.Lines.MEDIA_TYPE,
        out -> {
          out.flush();
          while (!reader.isFinished()) {
            out.write(
                reader.next().stream()
                    .map(Json.MAPPER::writeValueAsString)
                    .collect(Collectors.joining("\n", "", "\n"))
                    .getBytes(UTF_8));
          }
        });
  }

  private static void attach(Core core, ServerWebSocketContainer webSockets, Call call) {
    core.sandboxes().use(call.caller(), call.sandbox()); // Refuses before the upgrade.
    Exchange exchange = call.exchange();
    AttachSocket socket = new AttachSocket(core.processes(), call.caller(), call.sandbox());
    if (!webSockets.upgrade(
        (_, _, _) -> socket, exchange.request(), exchange.response(), exchange.callback())) {
      throw CubbyException.invalid(
          "This route is a WebSocket.",
          "Connect with a WebSocket client, and let any proxy pass the Upgrade header.");
    }
  }
}
