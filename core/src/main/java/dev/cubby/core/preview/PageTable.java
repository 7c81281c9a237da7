package dev.cubby.core.preview;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.SceneResult;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The SQL of open pages and the scenes that they are to run. */
final class PageTable {
  private PageTable() {}

  static void open(
      Sql db, String id, SandboxId sandbox, String holder, Instant openedAt, Instant now) {
    db.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", id, sandbox, holder, openedAt, now);
  }

  static void markSeen(Sql db, String id, Instant now) {
    db.execute("UPDATE pages SET seen_at = ? WHERE id = ?", now, id);
  }

  static void close(Sql db, String id) {
    db.execute("DELETE FROM pages WHERE id = ?", id);
  }

  static void closeAll(Sql db, String holder) {
    db.execute(
        "DELETE FROM scenes WHERE page_id IN (SELECT id FROM pages WHERE holder = ?)", holder);
    db.execute("DELETE FROM pages WHERE holder = ?", holder);
  }

  /** The page that was opened last, of those heard from after {@code since}. */
  static Optional<String> latest(Sql db, SandboxId sandbox, Instant since) {
    return db.select(
            "SELECT id FROM pages WHERE sandbox_id = ? AND seen_at > ? ORDER BY opened_at DESC"
                + " LIMIT 1",
            sandbox,
            since)
        .first(Row::asText);
  }

  static boolean isOpen(Sql db, String id) {
    return db.select("SELECT COUNT(*) > 0 FROM pages WHERE id = ?", id).one(Row::asFlag);
  }

  static void addScene(Sql db, String id, SandboxId sandbox, String page, String js) {
    db.execute(
        "INSERT INTO scenes (id, sandbox_id, page_id, js) VALUES (?, ?, ?, ?)",
        id,
        sandbox,
        page,
        js);
  }

  static boolean hasUnsent(Sql db, String page) {
    return db.select("SELECT COUNT(*) > 0 FROM scenes WHERE page_id = ? AND NOT sent", page)
        .one(Row::asFlag);
  }

  static List<OpenPage.Scene> takeUnsent(Sql db, String page) {
    return db.select(
            "UPDATE scenes SET sent = TRUE WHERE page_id = ? AND NOT sent RETURNING id, js", page)
        .list(row -> new OpenPage.Scene(row.text("id"), row.text("js")));
  }

  static Optional<String> code(Sql db, SandboxId sandbox, String scene) {
    return db.select("SELECT js FROM scenes WHERE id = ? AND sandbox_id = ?", scene, sandbox)
        .first(Row::asText);
  }

  static void setResult(Sql db, String page, String scene, SceneResult result) {
    db.execute(
        "UPDATE scenes SET result = ? WHERE id = ? AND page_id = ?",
        Json.MAPPER.writeValueAsString(result),
        scene,
        page);
  }

  static Optional<SceneResult> result(Sql db, String scene) {
    return db.select("SELECT result FROM scenes WHERE id = ? AND result IS NOT NULL", scene)
        .first(row -> row.json("result", SceneResult.class));
  }

  static void deleteScene(Sql db, String id) {
    db.execute("DELETE FROM scenes WHERE id = ?", id);
  }
}
