package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.e2b.Access;
import dev.cubby.core.e2b.Commands;
import dev.cubby.core.e2b.E2b;
import dev.cubby.core.process.Follower;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.TerminalSize;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The service {@code process.Process}: commands and terminals. */
final class ProcessRpc {
  private static final String SERVICE = "process.Process/";
  private static final Map<String, Object> EMPTY = Map.of();

  private final E2b e2b;
  private final Commands commands;

  private record Config(
      @Nullable String cmd,
      @Nullable List<String> args,
      @Nullable Map<String, String> envs,
      @Nullable String cwd) {}

  private record Size(int cols, int rows) {}

  private record Pty(@Nullable Size size) {
    TerminalSize terminal() {
      return size == null
          ? new TerminalSize(24, 80)
          : new TerminalSize(Math.max(1, size.rows()), Math.max(1, size.cols()));
    }
  }

  private record Start(
      @Nullable Config process, @Nullable Pty pty, @Nullable String tag, @Nullable Boolean stdin) {}

  private record Selector(@Nullable Long pid, @Nullable String tag) {}

  @SuppressWarnings("ArrayRecordComponent") // Only read.
  private record Input(byte @Nullable [] stdin, byte @Nullable [] pty) {}

  /** What all calls on one command send, each its own part. */
  private record About(
      @Nullable Selector process,
      @Nullable Input input,
      @Nullable Pty pty,
      @Nullable String signal) {}

  private record Streamed(@Nullable About start, @Nullable About data) {}

  private record Listed(Config config, int pid, @Nullable String tag) {}

  private record End(int exitCode, boolean exited, String status, @Nullable String error) {}

  private ProcessRpc(E2b e2b) {
    this.e2b = e2b;
    this.commands = e2b.commands();
  }

  static List<Route<SandboxCall>> of(E2b e2b) {
    ProcessRpc rpc = new ProcessRpc(e2b);
    return List.of(
        Rpc.streaming(SERVICE + "Start", Start.class, rpc::start),
        Rpc.streaming(SERVICE + "Connect", About.class, rpc::connect),
        Rpc.unary(SERVICE + "List", About.class, (call, _) -> rpc.list(call)),
        Rpc.receiving(SERVICE + "StreamInput", Streamed.class, rpc::streamInput),
        rpc.on("SendInput", rpc::write),
        rpc.on("CloseStdin", (access, command, _) -> rpc.commands.closeInput(access, command)),
        rpc.on("Update", rpc::update),
        rpc.on("SendSignal", rpc::signal));
  }

  private interface Act {
    void on(Access access, Commands.Listed command, About request);
  }

  private Route<SandboxCall> on(String method, Act act) {
    return Rpc.unary(
        SERVICE + method,
        About.class,
        (call, request) -> {
          act.on(call.access(), find(call, request), request);
          return EMPTY;
        });
  }

  private void start(SandboxCall call, Start request, Rpc.Responses responses) throws IOException {
    Config config = requireNonNullElse(request.process(), new Config(null, null, null, null));
    Commands.Launch launch =
        new Commands.Launch(
            requireNonNullElse(config.cmd(), ""),
            requireNonNullElse(config.args(), List.of()),
            requireNonNullElse(config.envs(), Map.of()),
            config.cwd(),
            request.tag(),
            request.pty() == null ? null : request.pty().terminal());
    // The earliest SDKs do not say, and expect an open input.
    Commands.Manner manner =
        new Commands.Manner(
            call.user(), requireNonNullElse(request.stdin(), true), Rpc.timeout(call));
    try (Follower follower = commands.start(call.access(), launch, manner)) {
      relay(call, follower, follower.pid(), launch, responses);
    }
  }

  private void connect(SandboxCall call, About request, Rpc.Responses responses)
      throws IOException {
    Commands.Listed command = find(call, request);
    try (Follower follower = commands.join(call.access(), command)) {
      relay(call, follower, command.pid(), command.launch(), responses);
    }
  }

  private void relay(
      SandboxCall call, Follower follower, int pid, Commands.Launch launch, Rpc.Responses responses)
      throws IOException {
    responses.send(event("start", Map.of("pid", pid)));
    call.whileOpen(() -> {
      Follower.Event next = follower.next(Rpc.HEARTBEAT);
      switch (next) {
        case Follower.Output(OutputStreamName stream, byte[] bytes) ->
            responses.send(
                event(
                    "data", Map.of(launch.terminal() == null ? Json.name(stream) : "pty", bytes)));
        case Follower.Quiet() -> responses.send(event("keepalive", EMPTY));
        case Follower.Ended ended -> {
          if (ended.exitCode() == null) {
            e2b.tokens().requireStillOpen(call.access());
          }
          responses.send(event("end", end(ended)));
        }
      }
      return !(next instanceof Follower.Ended);
    });
  }

  private Map<String, List<Listed>> list(SandboxCall call) {
    return Map.of(
        "processes",
        commands.list(call.access()).stream()
            .map(each ->
                new Listed(
                    new Config(
                        each.launch().cmd(),
                        each.launch().args(),
                        each.launch().envs(),
                        each.launch().cwd()),
                    each.pid(),
                    each.launch().tag()))
            .toList());
  }

  private void streamInput(SandboxCall call, Rpc.Requests<Streamed> requests) throws IOException {
    Commands.Listed command = null;
    for (Streamed message; (message = requests.next()) != null; ) {
      e2b.tokens().requireStillOpen(call.access());
      if (message.start() != null) {
        command = find(call, message.start());
      } else if (message.data() != null) {
        if (command == null) {
          throw CubbyException.invalid(
              "Input came before the stream named its command.", "Send start first.");
        }
        write(call.access(), command, message.data());
      }
    }
  }

  private void write(Access access, Commands.Listed command, About request) {
    Input input = requireNonNullElse(request.input(), new Input(null, null));
    commands.write(
        access,
        command,
        input.stdin() != null ? input.stdin() : requireNonNullElse(input.pty(), new byte[0]));
  }

  private void update(Access access, Commands.Listed command, About request) {
    if (request.pty() != null) {
      commands.resize(access, command, request.pty().terminal());
    }
  }

  private void signal(Access access, Commands.Listed command, About request) {
    switch (requireNonNullElse(request.signal(), "")) {
      case "SIGNAL_SIGKILL", "9" -> commands.kill(access, command);
      case "SIGNAL_SIGTERM", "15" -> commands.terminate(access, command);
      default ->
          throw CubbyException.invalid(
              "There is no such signal.", "Send SIGNAL_SIGTERM or SIGNAL_SIGKILL.");
    }
  }

  private Commands.Listed find(SandboxCall call, About request) {
    Selector selector = requireNonNullElse(request.process(), new Selector(null, null));
    return commands.find(call.access(), selector.pid(), selector.tag());
  }

  /** E2B has -1 for a command that a signal ended. */
  private static End end(Follower.Ended ended) {
    if (ended.status() == ProcessStatus.TIMED_OUT) {
      throw Rpc.deadlineExceeded();
    }
    int code = requireNonNullElse(ended.exitCode(), -1);
    String remark = ended.reason() == null ? "" : ". " + ended.reason();
    if (code < 0 || (ended.status() == ProcessStatus.STOPPED && code > 128)) {
      String status = code == 143 ? "signal: terminated" : "signal: killed";
      return new End(-1, false, status, status + remark);
    }
    String status = "exit status " + code;
    return new End(code, true, status, code == 0 ? null : status + remark);
  }

  private static Map<String, Object> event(String kind, Object content) {
    return Map.of("event", Map.of(kind, content));
  }
}
