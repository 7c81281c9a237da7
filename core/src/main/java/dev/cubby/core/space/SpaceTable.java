package dev.cubby.core.space;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.SpaceReport;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** The SQL that adds up what the store knows of sizes. It changes nothing. */
final class SpaceTable {
  static final int LARGEST = 5;

  private SpaceTable() {}

  record Project(ProjectId id, String name) {}

  /** A disk in use, with its size as last measured. */
  record LiveDisk(DiskId id, String owner, boolean ofWorkspace, long knownBytes) {}

  static List<Project> projects(Sql db) {
    return db.select("SELECT id, name FROM projects ORDER BY name")
        .list(row -> new Project(new ProjectId(row.text("id")), row.text("name")));
  }

  static List<LiveDisk> disks(Sql db, ProjectId project) {
    return db.select(
            """
            SELECT disk_id, COALESCE(name, id) AS owner, FALSE AS lasting, COALESCE(disk_bytes, 0) AS bytes
            FROM sandboxes WHERE project_id = ? AND ended_at IS NULL AND workspace_id IS NULL
            UNION ALL
            SELECT disk_id, COALESCE(name, id), TRUE, COALESCE(bytes, 0)
            FROM workspaces WHERE project_id = ? AND disk_id IS NOT NULL
            """,
            project,
            project)
        .list(row ->
            new LiveDisk(
                new DiskId(row.text("disk_id")),
                row.text("owner"),
                row.flag("lasting"),
                row.number("bytes")));
  }

  /** Workspaces that are archived, or have never been used. */
  static List<SpaceReport.Item> disklessWorkspaces(Sql db, ProjectId project) {
    return db.select(
            "SELECT COALESCE(name, id) AS label, COALESCE(bytes, 0) AS bytes FROM workspaces WHERE"
                + " project_id = ? AND disk_id IS NULL",
            project)
        .list(SpaceTable::item);
  }

  static SpaceReport.Use checkpoints(Sql db, Project project) {
    return sum(
        db,
        project,
        SpaceReport.Kind.CHECKPOINTS,
        """
        SELECT COALESCE(s.name, s.id, n.id) AS label, COUNT(*) AS things, SUM(n.held_bytes) AS bytes
        FROM snapshots n LEFT JOIN sandboxes s ON s.id = n.sandbox_id
        WHERE n.project_id = ? AND n.name IS NULL AND n.state = 'READY' GROUP BY 1
        """);
  }

  static SpaceReport.Use snapshots(Sql db, Project project) {
    return sum(
        db,
        project,
        SpaceReport.Kind.SNAPSHOTS,
        "SELECT name AS label, 1 AS things, COALESCE(bytes, 0) AS bytes FROM snapshots WHERE"
            + " project_id = ? AND name IS NOT NULL");
  }

  /** One name for each image that was pulled, loaded or built with toolchains. */
  static Map<ImageDigest, String> imageNames(Sql db, ProjectId project) {
    return db
        .select(
            """
            SELECT image FROM images WHERE project_id = ?
            UNION ALL SELECT image FROM toolchains WHERE project_id = ?
            """,
            project,
            project)
        .list(row -> row.json("image", Image.class))
        .stream()
        .collect(
            Collectors.toMap(
                Image::digest, Image::name, BinaryOperator.minBy(Comparator.naturalOrder())));
  }

  static SpaceReport.Use artifacts(Sql db, Project project) {
    return sum(
        db,
        project,
        SpaceReport.Kind.ARTIFACTS,
        "SELECT id AS label, 1 AS things, bytes FROM artifacts WHERE project_id = ?");
  }

  static SpaceReport.Use builds(Sql db, Project project) {
    return sum(
        db,
        project,
        SpaceReport.Kind.BUILDS,
        "SELECT process_id AS label, 1 AS things, bytes FROM builds WHERE project_id = ? AND state"
            + " = 'CACHED'");
  }

  static SpaceReport.Use logs(Sql db, Project project) {
    return sum(
        db,
        project,
        SpaceReport.Kind.LOGS,
        "SELECT COALESCE(name, id) AS label, executions AS things, log_bytes + (SELECT"
            + " COALESCE(MAX(end_offset) - MIN(end_offset), 0) FROM log_entries WHERE shelf ="
            + " sandboxes.id) AS bytes FROM sandboxes WHERE project_id = ?");
  }

  private static SpaceReport.Use sum(Sql db, Project project, SpaceReport.Kind kind, String rows) {
    List<SpaceReport.Item> largest =
        db.select(
                "SELECT * FROM ("
                    + rows
                    + ") each_one WHERE bytes > 0 ORDER BY bytes DESC, label LIMIT ?",
                project.id(),
                LARGEST)
            .list(SpaceTable::item);
    return db.select(
            "SELECT COALESCE(SUM(things), 0) AS things, COALESCE(SUM(bytes), 0) AS bytes FROM ("
                + rows
                + ") each_one",
            project.id())
        .one(row ->
            new SpaceReport.Use(
                project.name(), kind, row.number("things"), row.number("bytes"), largest));
  }

  private static SpaceReport.Item item(Row row) {
    return new SpaceReport.Item(row.text("label"), row.number("bytes"));
  }
}
