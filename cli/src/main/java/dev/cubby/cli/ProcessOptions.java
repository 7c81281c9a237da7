package dev.cubby.cli;

import dev.cubby.sdk.ExecRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where, as whom and with which variables a command runs. */
final class ProcessOptions {
  @Mixin Variables variables = new Variables();

  @Option(
      names = {"-C", "--cwd"},
      paramLabel = "DIR",
      description = "Run in this directory of the sandbox.")
  @Nullable String cwd;

  @Option(
      names = {"-u", "--user"},
      paramLabel = "USER",
      description = "Run as this name, uid or uid:gid.")
  @Nullable String user;

  ExecRequest.Builder applyTo(ExecRequest.Builder request) {
    return request.env(variables.values()).cwd(cwd).user(user);
  }
}
