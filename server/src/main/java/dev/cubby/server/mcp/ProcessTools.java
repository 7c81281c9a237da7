package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.process.Logs;
import dev.cubby.core.process.Processes;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputPage;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.ProcessList;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools that run commands and follow them. */
final class ProcessTools {
  private ProcessTools() {}

  enum Action {
    LIST,
    WAIT,
    READ,
    WRITE,
    STOP
  }

  record Request(
      @Doc("list by default.") @Nullable Action action,
      @Doc("The command: any bgId or execId of this sandbox. Every action but list needs it.")
          @Nullable String bgId,
      @Doc("Another name for bgId.") @Nullable String execId,
      @Doc("read: go on from the cursor of an earlier result. Default: the start of the log.")
          @Nullable String cursor,
      @Doc(
              "wait: seconds to wait for the end (default 45; many clients give up at 60). read:"
                  + " seconds to wait for new output (default 0).")
          @Nullable Double waitSec,
      @Doc(
              "wait, stop, or read with no cursor: return only the last this many bytes of each"
                  + " stream, at most 65,536.")
          @Nullable Integer tailBytes,
      @Doc("stop: end nothing; only name the processes that would end.") @Nullable Boolean dryRun) {

    String command() {
      if (bgId != null && execId != null && !bgId.equals(execId)) {
        throw CubbyException.invalid("bgId and execId name two commands.", "Pass only bgId.");
      }
      String command = bgId != null ? bgId : execId;
      if (command == null) {
        throw CubbyException.invalid(
            "bgId is missing.", "Pass the execId that sandbox_exec or the action list returned.");
      }
      return command;
    }
  }

  static Tool exec(Processes processes) {
    return new Tool(
        "sandbox_exec",
        "Run a command",
        """
        Run a shell command in a sandbox: to clone, install, build, test or serve. Each call is a \
        fresh shell, so cd and export do not carry over; files do. Nobody answers prompts, so pass \
        flags such as -y. Returns exitCode (non-zero is a normal result) and at most 16 KiB of \
        each stream, as head and tail; sandbox_procs reads the rest. A command that outlasts \
        waitSec goes on, and the result says stillRunning: wait for it with sandbox_procs, and do \
        not run it again. Many clients give up on a call at 60 s, so leave waitSec below that. For \
        a server or watcher, pass readyPort, readyLog or background. What a command deletes or \
        sends out cannot be taken back.
        """,
        Set.of(DESTRUCTIVE, OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(
            Shape.of(ExecRequest.class)
                .without("argv", "mergeOutput", "terminal")
                .requiring("cmd")),
        List.of(ExecResult.class),
        (caller, arguments) ->
            processes.exec(caller, Target.of(arguments), arguments.as(ExecRequest.class)));
  }

  static Tool procs(Processes processes, Logs logs) {
    return new Tool(
        "sandbox_procs",
        "Follow or stop commands",
        """
        Follow or control the commands that sandbox_exec started. Actions:
        - list: the running commands and the latest 20, with any children that they left running.
        - wait: wait for one to end, and return what sandbox_exec would. Repeat while stillRunning, \
        but not for a server, which never ends.
        - read: page through its log, 16 KiB of each stream at a time. Pass cursor back while more \
        is true, or later to get only new output.
        - write: send input to its standard input, which is open for a background command.
        - stop: end it and all its children, with TERM and after 1.5 s KILL. The sandbox runs on.
        list, wait and read change nothing, and also work after the sandbox has ended.
        """,
        Set.of(DESTRUCTIVE, OPEN_WORLD), // What is written to a shell can do all that exec can.
        Scope.READ,
        Target.SHAPE.plus(Shape.of(Request.class)).plus(Shape.of(ProcessInputRequest.class)),
        List.of(ExecResult.class, OutputPage.class, ProcessList.class),
        (caller, arguments) -> {
          String id = Target.of(arguments);
          Request request = arguments.as(Request.class);
          boolean dryRun = Objects.equals(request.dryRun(), true);
          return switch (requireNonNullElse(request.action(), Action.LIST)) {
            case LIST -> processes.list(caller, id);
            case WAIT ->
                processes.await(
                    caller, id, request.command(), request.waitSec(), request.tailBytes());
            case READ ->
                request.tailBytes() != null && request.cursor() == null
                    ? processes.await(caller, id, request.command(), 0.0, request.tailBytes())
                    : logs.page(caller, id, request.command(), request.cursor(), request.waitSec());
            case WRITE -> {
              if (dryRun) {
                throw CubbyException.invalid(
                    "write has no dry run, so nothing was written.", "Leave out dryRun.");
              }
              yield processes.write(
                  caller, id, request.command(), arguments.as(ProcessInputRequest.class));
            }
            case STOP -> processes.stop(caller, id, request.command(), dryRun, request.tailBytes());
          };
        });
  }
}
