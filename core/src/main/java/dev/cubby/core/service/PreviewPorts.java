package dev.cubby.core.service;

import dev.cubby.core.call.Context;
import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.settings.PreviewPortRange;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/** Gives previews a port each, where no wildcard name can tell them apart. */
public final class PreviewPorts {
  private static final int AUTOMATIC = 32;

  private final Context context;
  private final List<Integer> wanted;
  private volatile List<Integer> open = List.of();

  PreviewPorts(Context context) {
    this.context = context;
    this.wanted = wanted(context.settings());
  }

  /** Those that the server should listen on; none if previews go by name. */
  public List<Integer> wanted() {
    return wanted;
  }

  /** Says which of them it could. */
  public void use(List<Integer> ports) {
    open = List.copyOf(ports);
    context
        .store()
        .change(db ->
            db.select("SELECT port FROM preview_ports").list(Row::asInteger).stream()
                .filter(port -> !ports.contains(port))
                .forEach(port -> db.execute("DELETE FROM preview_ports WHERE port = ?", port)));
    converge();
  }

  /** Gives ports that have come free to the previews that lack one. */
  void converge() {
    if (!open.isEmpty()
        && context
            .store()
            .read(db -> !lacking(db, true).isEmpty() || !lacking(db, false).isEmpty())) {
      context.store().change(this::assign);
    }
  }

  /**
   * A browser keeps a site's storage by port, so the one that was taken longest ago goes first.
   * Until then it goes on saying that its sandbox has ended.
   */
  void assign(Sql db) {
    if (open.isEmpty()) {
      return;
    }
    db.execute("UPDATE locks SET taken = taken + 1 WHERE name = 'preview-ports'");
    Deque<Integer> free = new ArrayDeque<>(open);
    db.select("SELECT port FROM preview_ports").list(Row::asInteger).forEach(free::remove);
    free.addAll(
        db.select(
                """
                SELECT port FROM preview_ports p WHERE NOT EXISTS (SELECT 1 FROM services v JOIN sandboxes s ON s.id = v.sandbox_id
                  WHERE v.preview_key = p.preview_key AND s.ended_at IS NULL) ORDER BY taken_at, port
                """)
            .list(Row::asInteger));
    give(db, lacking(db, true), free);
    // A sceneUrl alone keeps its port only while no web service wants it.
    give(
        db,
        lacking(db, true),
        new ArrayDeque<>(
            db.select(
                    "SELECT p.port FROM preview_ports p JOIN services v ON v.preview_key ="
                        + " p.preview_key WHERE NOT v.web ORDER BY p.taken_at, p.port")
                .list(Row::asInteger)));
    give(db, lacking(db, false), free);
  }

  private void give(Sql db, List<String> keys, Deque<Integer> free) {
    for (String key : keys) {
      if (!free.isEmpty()) {
        db.execute(
            "INSERT INTO preview_ports VALUES (?, ?, ?) ON CONFLICT (port) DO UPDATE SET"
                + " preview_key = excluded.preview_key, taken_at = excluded.taken_at",
            free.pop(),
            key,
            context.now());
      }
    }
  }

  private static List<String> lacking(Sql db, boolean web) {
    return db.select(
            """
            SELECT v.preview_key FROM sandboxes s JOIN services v ON v.sandbox_id = s.id WHERE s.ended_at IS NULL
            AND v.preview_key NOT IN (SELECT preview_key FROM preview_ports) AND v.preview_key IS NOT NULL
            AND v.web = ? ORDER BY s.created_at, v.ordinal
            """,
            web)
        .list(Row::asText);
  }

  private static List<Integer> wanted(Settings settings) {
    PreviewPortRange range = settings.get(Settings.PREVIEW_PORTS);
    int own = settings.get(Settings.PORT);
    if (settings.get(Settings.PREVIEW_DOMAIN).isPresent()
        || (range.automatic()
            && PublicUrl.address(settings.get(Settings.LISTEN)).isLoopbackAddress())) {
      return List.of();
    }
    return (range.automatic()
            ? IntStream.rangeClosed(own + 1, Math.min(own + AUTOMATIC, 65_535))
            : IntStream.rangeClosed(range.first(), range.last()))
        .filter(port -> port != own)
        .boxed()
        .toList();
  }
}
