package dev.cubby.sdk.internal.result;

import dev.cubby.sdk.ExecResult;

/** Makes a command's result that of a build. */
public final class BuildResults {
  private BuildResults() {}

  public static ExecResult of(ExecResult command, boolean reused) {
    return new ExecResult(
        command.status(),
        command.exitCode(),
        command.stillRunning(),
        command.timedOut(),
        command.outOfMemory(),
        command.ready(),
        reused,
        command.message(),
        command.execId(),
        command.bgId(),
        command.stepId(),
        command.durationMs(),
        command.truncated(),
        command.stdoutOmittedBytes(),
        command.stderrOmittedBytes(),
        command.cursor(),
        command.stdout(),
        command.stderr());
  }
}
