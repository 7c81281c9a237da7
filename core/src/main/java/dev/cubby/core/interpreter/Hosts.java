package dev.cubby.core.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Budget;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.text.Resource;
import dev.cubby.sdk.CodeContext;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Starts and reaches the hosts of contexts. Each is a background command around one kernel. Their
 * scripts come from the server, so a sandbox needs only Jupyter, and no snapshot holds an old one.
 */
final class Hosts {
  private static final String FOLDER = "/run/cubby/interpreter/";
  private static final Map<String, String> SCRIPTS =
      Stream.of("host.py", "kernel.py", "cell.py", "bash.py", "formats.py", "deno.js")
          .collect(Collectors.toMap(name -> name, name -> Resource.text(Hosts.class, name)));
  private static final String READY = "The kernel is ready.";
  private static final Duration START_WAIT = Duration.ofSeconds(40);
  private static final int QUOTED_BYTES = 600;

  private final Context context;
  private final Processes processes;
  private final Budget memory;

  Hosts(Context context, Processes processes) {
    this.context = context;
    this.processes = processes;
    this.memory = new Budget("the results of cells", context.settings());
  }

  /** Empty if the context has no host. */
  Optional<HostLine> call(Running sandbox, ContextRow of, Map<String, Object> request) {
    return sandbox
        .guest()
        .dial(of.socket())
        .map(channel ->
            new HostLine(channel, request, memory, context.vault().mask(sandbox.row().project())));
  }

  void start(Caller caller, Running sandbox, ContextRow of) {
    try {
      for (Map.Entry<String, String> script : SCRIPTS.entrySet()) {
        sandbox
            .guest()
            .files("0")
            .write(
                FOLDER + script.getKey(),
                null,
                new ByteArrayInputStream(script.getValue().getBytes(UTF_8)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    CodeContext shown = of.shown();
    ExecResult host =
        processes.exec(
            caller,
            of.sandbox().value(),
            ExecRequest.program(
                    List.of("python3", "-B", FOLDER + "host.py", of.socket(), shown.language()))
                .note("The %s kernel of the context %s".formatted(shown.language(), shown.name()))
                .user(of.user())
                .cwd(shown.cwd())
                .readyLog(READY)
                .keepStdinOpen(false)
                .waitUpTo(START_WAIT)
                .tailBytes(QUOTED_BYTES)
                .build());
    if (!Objects.equals(host.ready(), true)) {
      if (host.stillRunning()) {
        processes.stop(caller, of.sandbox().value(), host.execId(), false, 0);
      }
      throw CubbyException.invalid(
          "The %s kernel did not start. %s"
              .formatted(
                  shown.language(),
                  host.stderr().isBlank()
                      ? requireNonNullElse(host.message(), "")
                      : host.stderr().strip()),
          host.stderr().contains("has no kernel for")
              ? "Choose one of those, or install a Jupyter kernel for that language."
              : "Start a sandbox with the toolchain jupyter (to E2B's SDKs, code-interpreter-v1),"
                  + " or install a kernel in this one: apt-get install python3-ipykernel"
                  + " python3-pandas python3-matplotlib.");
    }
  }

  void stop(Running sandbox, ContextRow of) {
    call(sandbox, of, Map.of("op", "stop"))
        .ifPresent(line -> {
          try (line) {
            var _ = line.knowsCell();
          }
        });
  }

  /** The command that begins a cell which has been submitted, and lasts as long. */
  static ExecRequest standIn(ContextRow of, ProcessId cell) {
    return ExecRequest.program(
            List.of(
                "python3", "-I", "-S", "-X", "utf8", FOLDER + "cell.py", of.socket(), cell.value()))
        .note("A %s cell in the context %s".formatted(of.shown().language(), of.shown().name()))
        .user(of.user())
        .cwd("/")
        .keepStdinOpen(false)
        .build();
  }
}
