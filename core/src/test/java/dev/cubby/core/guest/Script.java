package dev.cubby.core.guest;

import dev.cubby.sdk.TerminalSize;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds a {@link Command}: by default a bash script that {@code user} runs in /workspace. */
final class Script {
  private final List<String> programs;
  private final List<String> arguments;
  private final Map<String, String> env = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));
  private String directory = "/workspace";
  private String user = "user";
  private TerminalSize terminal;
  private boolean openStdin;
  private Duration timeout;

  Script(List<String> programs, String... arguments) {
    this.programs = programs;
    this.arguments = List.of(arguments);
  }

  static Script of(String text) {
    return new Script(List.of("bash"), "-c", text);
  }

  static Script perl(String text) {
    return new Script(List.of("perl"), "-MIO::Socket::IP", "-e", "$| = 1; " + text);
  }

  Script with(String name, String value) {
    env.put(name, value);
    return this;
  }

  Script in(String path) {
    directory = path;
    return this;
  }

  Script as(String name) {
    user = name;
    return this;
  }

  Script onTerminal() {
    terminal = new TerminalSize(24, 80);
    return this;
  }

  Script withStdin() {
    openStdin = true;
    return this;
  }

  Script limitedTo(Duration limit) {
    timeout = limit;
    return this;
  }

  Command command() {
    Duration grace = Duration.ofMillis(200);
    return new Command(
        programs, arguments, env, directory, user, terminal, openStdin, timeout, grace, grace);
  }
}
