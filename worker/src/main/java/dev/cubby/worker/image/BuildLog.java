package dev.cubby.worker.image;

import dev.cubby.core.text.Texts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps all that a build says in a file, and shows one line for each stage. */
final class BuildLog {
  private static final int LAST_LINES = 8;

  /** A recipe's own stages, and those of mmdebstrap that take time. */
  private static final Pattern STAGE =
      Pattern.compile("(?:== |I: (?=downloading|extracting|installing))(.*?)\\.*");

  private final Path file;
  private final Consumer<String> progress;
  private final long startNanos = System.nanoTime();
  private final Deque<String> lastLines = new ArrayDeque<>();

  BuildLog(Path file, Consumer<String> progress) {
    this.file = file;
    this.progress = progress;
  }

  /** Returns when the build has no more to say. */
  void follow(BufferedReader messages) throws IOException {
    try (Writer log = Files.newBufferedWriter(file)) {
      for (String line; (line = messages.readLine()) != null; ) {
        log.append(line).append('\n').flush();
        remember(line);
        Matcher stage = STAGE.matcher(line);
        if (stage.matches()) {
          show(stage.group(1));
        }
      }
    }
  }

  void show(String stage) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    progress.accept("  %d:%02d %s".formatted(elapsed.toMinutes(), elapsed.toSecondsPart(), stage));
  }

  synchronized String lastWords() {
    return String.join("\n", lastLines).indent(2).stripTrailing();
  }

  private synchronized void remember(String line) {
    if (!line.startsWith("I: ") && !line.isBlank()) {
      lastLines.addLast(Texts.abbreviate(line, 300));
      if (lastLines.size() > LAST_LINES) {
        lastLines.removeFirst();
      }
    }
  }
}
