package dev.cubby.core.template;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.TerminalText;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.OutputStreamName;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What one build has printed. For one thread. */
public final class BuildLog {
  private static final int MAX_OUTPUT_LINES = 10_000;
  private static final int MAX_LINE_BYTES = 2000;
  private static final int QUOTED_LINES = 10;
  private static final int PAGE = 100;

  private final Context context;
  private final String build;
  private final Mask mask;
  private final Map<OutputStreamName, ByteArrayOutputStream> unfinished =
      new EnumMap<>(OutputStreamName.class);
  private final Deque<String> latest = new ArrayDeque<>();
  private int count;

  /** How much a line matters. */
  public enum Level {
    INFO,
    WARN,
    ERROR
  }

  /** One line. */
  public record Entry(Instant timestamp, Level level, String message) {}

  BuildLog(Context context, ProjectId project, String build) {
    this.context = context;
    this.build = build;
    this.mask = context.vault().mask(project);
  }

  static List<Entry> page(Sql db, String build, long from) {
    return db.select(
            "SELECT * FROM template_logs WHERE build_id = ? AND ordinal >= ? ORDER BY ordinal LIMIT"
                + " ?",
            build,
            from,
            PAGE)
        .list(row ->
            new Entry(row.instant("at"), Level.valueOf(row.text("level")), row.text("message")));
  }

  /** Cubby's own words, which end the output of the command before. */
  void say(Level level, String message) {
    latest.clear();
    add(level, List.of(message));
  }

  void output(OutputStreamName stream, byte[] bytes) {
    ByteArrayOutputStream line =
        unfinished.computeIfAbsent(stream, _ -> new ByteArrayOutputStream());
    List<String> lines = new ArrayList<>();
    for (byte each : bytes) {
      if (each == '\n') {
        lines.add(TerminalText.clean(line.toByteArray(), 0, line.size()));
        line.reset();
      } else if (line.size() < MAX_LINE_BYTES) {
        line.write(each);
      }
    }
    lines.removeIf(String::isBlank);
    latest.addAll(lines);
    while (latest.size() > QUOTED_LINES) {
      latest.removeFirst();
    }
    int room = Math.max(0, MAX_OUTPUT_LINES - count);
    add(Level.INFO, lines.subList(0, Math.min(room, lines.size())));
    if (room > 0 && count == MAX_OUTPUT_LINES) {
      add(Level.WARN, List.of("Further output is only in the logs of the build's sandbox."));
    }
  }

  /** Takes in what a command that has ended left unfinished, and returns its last lines. */
  String ending() {
    List.of(OutputStreamName.values()).forEach(stream -> output(stream, new byte[] {'\n'}));
    return String.join("\n", latest);
  }

  private void add(Level level, List<String> lines) {
    if (lines.isEmpty()) {
      return;
    }
    context
        .store()
        .change(db -> {
          for (String line : lines) {
            if (db.execute(
                    "INSERT INTO template_logs SELECT id, ?, ?, ?, ? FROM template_builds WHERE id"
                        + " = ?",
                    count++,
                    context.now(),
                    level,
                    mask.apply(line).replace("\0", ""),
                    build)
                == 0) {
              throw CubbyException.notFound(
                  "The template was deleted while it was being built.", "Build it again.");
            }
          }
        });
  }
}
