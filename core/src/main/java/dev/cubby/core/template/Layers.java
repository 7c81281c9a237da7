package dev.cubby.core.template;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.store.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/** The cache of steps: for each, a named snapshot of the disk after it. */
final class Layers {
  private static final int MAX_PER_PROJECT = 200;
  private static final Duration UNUSED = Duration.ofDays(7);

  private final Context context;

  /** The disk and the stage after a step. */
  record Layer(SnapshotId snapshot, Stage stage) {}

  private record Kept(ProjectId project, String snapshot) {}

  Layers(Context context) {
    this.context = context;
  }

  /**
   * The snapshot's name for what follows {@code before}, which stands for all that came earlier.
   */
  static String name(String before, Object step) {
    return "template-step-"
        + DigestUtils.sha256Hex(TemplateTable.json(List.of(before, step))).substring(0, 32);
  }

  /** Finding one counts as using it. */
  Optional<Layer> find(ProjectId project, String name) {
    return context
        .store()
        .write(db ->
            db.select(
                    "UPDATE template_layers SET used_at = ? WHERE project_id = ? AND snapshot = ?"
                        + " RETURNING stage",
                    context.now(),
                    project,
                    name)
                .first(row -> row.json("stage", Stage.class))
                .flatMap(stage ->
                    SnapshotTable.find(db, project, name)
                        .filter(found -> found.state() == SnapshotRow.State.READY)
                        .map(found -> new Layer(found.id(), stage))));
  }

  /** Frees a name for a new snapshot, and records that before it is taken. */
  void expect(ProjectId project, String name, Stage stage) {
    context
        .store()
        .change(db -> {
          drop(db, new Kept(project, name));
          of(db, project).stream().skip(MAX_PER_PROJECT - 1).forEach(layer -> drop(db, layer));
          db.execute(
              "INSERT INTO template_layers VALUES (?, ?, ?, ?)",
              project,
              name,
              TemplateTable.json(stage),
              context.now());
        });
  }

  void clear(ProjectId project) {
    context.store().change(db -> of(db, project).forEach(layer -> drop(db, layer)));
  }

  void collect() {
    context
        .store()
        .change(db ->
            select(db, "used_at < ?", context.now().minus(UNUSED))
                .forEach(layer -> drop(db, layer)));
  }

  private static List<Kept> of(Sql db, ProjectId project) {
    return select(db, "project_id = ? ORDER BY used_at DESC", project);
  }

  private static List<Kept> select(Sql db, String condition, Object value) {
    return db.select("SELECT * FROM template_layers WHERE " + condition, value)
        .list(row -> new Kept(new ProjectId(row.text("project_id")), row.text("snapshot")));
  }

  private static void drop(Sql db, Kept layer) {
    SnapshotTable.find(db, layer.project(), layer.snapshot())
        .ifPresent(snapshot -> SnapshotTable.setName(db, snapshot.id(), null));
    db.execute(
        "DELETE FROM template_layers WHERE project_id = ? AND snapshot = ?",
        layer.project(),
        layer.snapshot());
  }
}
