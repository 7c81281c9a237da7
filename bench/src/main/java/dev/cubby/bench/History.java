package dev.cubby.bench;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** Gives a running server a long past. Making it through the API would take hours. */
final class History {
  private History() {}

  /** Adds finished steps, each with its process, to every sandbox that has not ended. */
  static void add(Path data, int stepsEach) throws SQLException {
    String url = "jdbc:sqlite:" + data.resolve("server/cubby.db").toUri() + "?busy_timeout=60000";
    try (Connection store = DriverManager.getConnection(url);
        PreparedStatement steps =
            store.prepareStatement(
                """
                INSERT INTO steps (id, sandbox_id, ordinal, taken_at, kind, summary, ok, actor, writes, due)
                SELECT 'stp_' || lower(hex(randomblob(10))), sandbox_id, -?, taken_at, 'exec', 'bash -c echo hi', TRUE,
                  steps.actor, TRUE, FALSE
                FROM sandboxes s JOIN steps ON sandbox_id = s.id AND ordinal = 1 WHERE ended_at IS NULL
                """);
        PreparedStatement processes =
            store.prepareStatement(
                """
                INSERT INTO processes (id, sandbox_id, step_id, ordinal, command, background, status, exit_code, drained,
                  started_at, finished_at)
                SELECT 'exe' || substr(steps.id, 4), sandbox_id, steps.id, ordinal, summary, FALSE, 'EXITED', 0, TRUE,
                  taken_at, taken_at
                FROM sandboxes s JOIN steps ON sandbox_id = s.id AND ordinal = -? WHERE ended_at IS NULL
                """)) {
      for (int step = 1; step <= stepsEach; step++) {
        for (PreparedStatement insert : List.of(steps, processes)) {
          insert.setInt(1, step);
          if (insert.executeUpdate() == 0) {
            throw new SQLException("No sandbox has a first step to copy");
          }
        }
      }
    }
  }
}
