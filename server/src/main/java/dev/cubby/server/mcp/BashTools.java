package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.shell.Session;
import dev.cubby.core.shell.Sessions;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shell toolset's tools for commands. */
final class BashTools {
  private BashTools() {}

  record Command(
      @Doc(
              "A command line or script for a fresh bash (sh where the image has none), at most"
                  + " 120,000 bytes. Its standard input is empty.")
          String command,
      @Doc("An existing directory to run in; relative to the default, /workspace.")
          @Nullable String cwd,
      @Doc(
              "Kill the command and all its children after this many milliseconds; it then exits"
                  + " 124. Default: no limit.")
          @JsonProperty("timeout_ms")
          @Nullable Long timeoutMillis) {}

  record Yielding(
      @Doc(
              "Milliseconds to wait before returning with status running: 0 to 60000, default"
                  + " 10000. The command goes on. Waits end by 55 s, before clients give up.")
          @JsonProperty("yield_time_ms")
          @Nullable Long millis) {}

  record Which(
      @Doc("The session_id that bash returned.") @JsonProperty("session_id") String session) {}

  record Stopping(
      @Doc("Stop nothing; only list the processes that would end.") @Nullable Boolean dryRun) {}

  static Tool bash(Sessions sessions) {
    return new Tool(
        "bash",
        "Run a command",
        """
        Run a shell command in a sandbox, as root unless its image says otherwise. Use it for \
        everything: reading and writing files, installing, building, testing, serving. It can \
        delete files and reach the internet. Returns when the command exits, or after \
        yield_time_ms with status running; then follow it with bash_poll, and do not run it again. \
        A server can simply be left running so. Output is stdout and stderr in order, at most \
        60,000 bytes a call. Each call has a fresh shell, so cd and variables do not carry over, \
        and several commands can run at once. A non-zero exit_code is a normal result.
        """,
        Set.of(DESTRUCTIVE, OPEN_WORLD),
        Scope.WRITE,
        ShellTarget.SHAPE.plus(Shape.of(Command.class)).plus(Shape.of(Yielding.class)),
        List.of(Session.class),
        (caller, arguments) -> {
          Command command = arguments.as(Command.class);
          return sessions.run(
              caller,
              ShellTarget.of(arguments),
              command.command(),
              command.cwd(),
              arguments.as(Yielding.class).millis(),
              command.timeoutMillis());
        });
  }

  static Tool poll(Sessions sessions) {
    return new Tool(
        "bash_poll",
        "Read a command's new output",
        """
        Follow a command that bash left running, or whose has_more_output was true. Waits for new \
        output, for the command's exit, or for yield_time_ms, whichever comes first. Returns only \
        output that no earlier call returned, at most 60,000 bytes; call again until status is \
        exited and has_more_output is false. Of a flood of many megabytes, it returns the head and \
        the tail and counts the bytes between.
        """,
        Set.of(),
        Scope.WRITE,
        ShellTarget.SHAPE.plus(Shape.of(Which.class)).plus(Shape.of(Yielding.class)),
        List.of(Session.class),
        (caller, arguments) ->
            sessions.poll(
                caller,
                ShellTarget.of(arguments),
                arguments.as(Which.class).session(),
                arguments.as(Yielding.class).millis()));
  }

  static Tool stop(Sessions sessions) {
    return new Tool(
        "bash_stop",
        "Stop a command",
        """
        End a command and every process that it started, also those that it left in the \
        background: TERM, then KILL after 1.5 s. Work that they have not saved is lost. Returns \
        its exit code and new output. The sandbox and its other commands go on. Safe to repeat.
        """,
        Set.of(DESTRUCTIVE, IDEMPOTENT),
        Scope.WRITE,
        ShellTarget.SHAPE.plus(Shape.of(Which.class)).plus(Shape.of(Stopping.class)),
        List.of(Session.class),
        (caller, arguments) -> {
          boolean dryRun = Objects.equals(arguments.as(Stopping.class).dryRun(), true);
          return sessions.stop(
              caller, ShellTarget.of(arguments), arguments.as(Which.class).session(), dryRun);
        });
  }
}
