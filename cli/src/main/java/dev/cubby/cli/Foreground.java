package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.Attachment;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;

/** Runs a command in a sandbox as if it were a child of this process. */
final class Foreground {
  private Foreground() {}

  static ExecResult run(
      SandboxClient sandbox,
      ExecRequest.Builder request,
      boolean withTerminal,
      OutputStream stdout,
      OutputStream stderr)
      throws IOException {
    // The terminal is restored through standard input, so the pump, which closes that, ends last.
    try (StdinPump stdin = new StdinPump();
        LocalTerminal local = withTerminal ? LocalTerminal.find().orElse(null) : null) {
      if (withTerminal) {
        request.terminal(local == null ? LocalTerminal.USUAL_SIZE : local.size());
      }
      Attachment attachment = sandbox.attach(request.build());
      try (var _ = new OnExit(attachment::close)) {
        if (local != null) {
          local.handOver(attachment::resize);
        }
        stdin.start(attachment);
        return attachment.transferTo(stdout, stderr);
      }
    }
  }

  /** Also says why it failed, where its own output cannot. */
  static int exitCode(ExecResult result) {
    if (result.timedOut()) {
      Output.remark("The command timed out, and was killed with its children. Raise --timeout.");
      return PassesExitCode.TIMED_OUT;
    }
    boolean explained = result.message() != null && !Objects.equals(result.exitCode(), 0);
    if (result.status() != ProcessStatus.EXITED || explained) {
      Output.remark(
          requireNonNullElse(
              result.message(), "The command ended as " + Json.name(result.status()) + "."));
    }
    return requireNonNullElse(result.exitCode(), PassesExitCode.CUBBY_FAILED);
  }
}
