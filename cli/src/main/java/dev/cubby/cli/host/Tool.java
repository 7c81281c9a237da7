package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** One run of a program that ends by itself. */
record Tool(boolean succeeded, String output) {
  static Tool run(List<String> command) throws InterruptedException {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      return new Tool(process.waitFor() == 0, output);
    } catch (IOException e) {
      return new Tool(false, String.valueOf(e.getMessage()));
    }
  }

  static Tool run(String... command) throws InterruptedException {
    return run(List.of(command));
  }

  /** Throws with the program's own words if it failed. */
  void require() throws IOException {
    if (!succeeded) {
      throw new IOException(output);
    }
  }
}
