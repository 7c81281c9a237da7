package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.Set;
import java.util.stream.Collectors;

/** The floor: a waiting shell runs the command, which spares it the cost of a spawn from Java. */
final class HostShell implements AutoCloseable {
  private static final String LINE =
      Engine.COMMAND.stream().collect(Collectors.joining("' '", "'", "'; echo $?\n"));

  private final Process shell;
  private final Writer input;
  private final BufferedReader output;

  HostShell() throws IOException {
    ProcessBuilder builder = new ProcessBuilder("/bin/sh").redirectErrorStream(true);
    builder.environment().keySet().retainAll(Set.of("PATH"));
    shell = builder.start();
    input = shell.outputWriter(UTF_8);
    output = shell.inputReader(UTF_8);
  }

  void exec() throws IOException {
    input.write(LINE);
    input.flush();
    String printed = output.readLine() + "\n";
    Engine.check(Engine.OUTPUT, Engine.succeeded(printed, Integer.parseInt(output.readLine())));
  }

  @Override
  public void close() {
    shell.destroy();
  }
}
