package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;

/** A program on the host that a test types to and watches while it runs. */
final class Conversation implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  private final Path transcript;
  private final Process process;
  private int read;

  Conversation(ProcessBuilder command) throws IOException {
    transcript = Files.createTempFile("cubby-test", ".out");
    process =
        command
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(transcript.toFile()))
            .start();
  }

  void type(String text) throws IOException {
    process.getOutputStream().write(text.getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Waits for a match after the last one, and returns its last group. */
  String expect(String regex) {
    Pattern pattern = Pattern.compile(regex);
    await()
        .atMost(LIMIT)
        .untilAsserted(() -> assertThat(output().substring(read)).containsPattern(pattern));
    var match = pattern.matcher(output().substring(read)).results().findFirst().orElseThrow();
    read += match.end();
    return match.group(match.groupCount());
  }

  void signal(String name) {
    Outcome.of("kill", "-" + name, Long.toString(process.pid())).succeeded();
  }

  /** Waits for its end, with its standard input still open. */
  int exitCode() {
    await().atMost(LIMIT).until(() -> !process.isAlive());
    return process.exitValue();
  }

  String output() {
    return Outcome.text(transcript);
  }

  @Override
  public void close() throws IOException {
    process.descendants().forEach(ProcessHandle::destroy);
    process.destroy();
    Files.delete(transcript);
  }
}
