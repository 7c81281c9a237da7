package dev.cubby.core.execution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Times;
import dev.cubby.core.process.ExecutionCommands;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecuteRequest;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked request to run something.
 *
 * @param code an ES module; absent if there is a command
 * @param prepared in place of both: a command of Cubby's own making
 */
record Source(
    @Nullable String code,
    List<String> command,
    long timeoutMs,
    @Nullable PreparedCommand prepared) {
  private static final int MAX_CODE_BYTES = 1 << 20;
  private static final List<String> NODE = List.of("node", "--input-type=module");

  /** Lets a module in any folder import the image's Playwright. */
  private static final String IMPORTS = "--import=/usr/lib/cubby/node_modules/cubby/register.js";

  static Source of(ExecuteRequest request, Settings settings) {
    String code = request.code();
    List<String> command = requireNonNullElse(request.command(), List.of());
    if ((code == null) == command.isEmpty()) {
      throw CubbyException.invalid(
          "An execution needs either code or command, and this has %s."
              .formatted(code == null ? "neither" : "both"),
          "Pass an ES module as code, or a program and its arguments as command, such as [\"ls\","
              + " \"-l\"].");
    }
    if (code == null) {
      ExecutionCommands.check(command);
    } else if (code.getBytes(UTF_8).length > MAX_CODE_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "code is over %s.".formatted(Texts.bytes(MAX_CODE_BYTES)),
          "Upload the large part as a file, and import or read that.");
    }
    Duration timeout = Times.deadline("timeoutMs", request.timeoutMs(), Duration.ofMillis(1));
    return new Source(
        code,
        command,
        requireNonNullElse(timeout, settings.get(Settings.EXEC_TIMEOUT)).toMillis(),
        null);
  }

  /** A module comes on standard input, so that it is on no disk and in no list of processes. */
  ExecRequest.Builder in(SandboxRow sandbox) {
    if (prepared != null) {
      return ExecRequest.program(prepared.argv())
          .stdin(prepared.stdin())
          .cwd(prepared.cwd())
          .timeout(Duration.ofMillis(timeoutMs));
    }
    ExecRequest.Builder request =
        ExecRequest.program(code == null ? command : NODE)
            .stdin(code == null ? null : code.replaceFirst("^\uFEFF", ""))
            .timeout(Duration.ofMillis(timeoutMs));
    if (sandbox.image().hasScreen()) {
      request.env(
          "NODE_OPTIONS", (sandbox.env().getOrDefault("NODE_OPTIONS", "") + " " + IMPORTS).strip());
    }
    return request;
  }

  /** What the timeline says in place of a module. */
  @Nullable String shown() {
    if (prepared != null) {
      return prepared.shown();
    }
    return code == null ? null : "An ES module of " + Texts.bytes(code.getBytes(UTF_8).length);
  }
}
