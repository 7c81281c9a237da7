package dev.cubby.core.template;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The SQL of templates, their builds and their tags. */
final class TemplateTable {
  private static final String BUILDS =
      "SELECT b.* FROM template_builds b JOIN templates t ON t.id = b.template_id WHERE ";
  private static final String UNTAGGED =
      "NOT EXISTS (SELECT 1 FROM template_tags WHERE build_id = b.id)";

  private TemplateTable() {}

  /** Makes changes to one project's templates take turns. */
  static void lock(Sql db, ProjectId project) {
    db.execute("UPDATE projects SET name = name WHERE id = ?", project);
  }

  static Optional<TemplateRow> find(Sql db, ProjectId project, String nameOrId) {
    return db.select(
            "SELECT * FROM templates WHERE project_id = ? AND (id = ? OR name = ?)",
            project,
            nameOrId,
            nameOrId)
        .first(TemplateTable::template);
  }

  static TemplateRow insert(Sql db, ProjectId project, @Nullable String name) {
    return db.select(
            "INSERT INTO templates VALUES (?, ?, ?) RETURNING *", Ids.randomText(20), project, name)
        .one(TemplateTable::template);
  }

  static TemplateBuild addBuild(
      Sql db,
      TemplateRow template,
      TemplateBuild.Terms terms,
      @Nullable String source,
      Instant now) {
    return db.select(
            "INSERT INTO template_builds (id, template_id, status, terms, source, created_at)"
                + " VALUES (?, ?, 'WAITING', ?, ?, ?) RETURNING *",
            UUID.randomUUID().toString(),
            template.id(),
            json(terms),
            source,
            now)
        .one(TemplateTable::build);
  }

  static Optional<TemplateBuild> findBuild(Sql db, TemplateRow template, String id) {
    return db.select(BUILDS + "t.id = ? AND b.id = ?", template.id(), id)
        .first(TemplateTable::build);
  }

  /** By a tag, or by the id of a build that has one. */
  static Optional<TemplateBuild> tagged(Sql db, TemplateRow template, String tag) {
    return db.select(
            BUILDS
                + "b.id IN (SELECT build_id FROM template_tags WHERE template_id = ? AND (tag = ?"
                + " OR build_id = ?))",
            template.id(),
            tag,
            tag)
        .first(TemplateTable::build);
  }

  static int countBuilds(Sql db, ProjectId project, TemplateBuild.Status status) {
    return db.select(
            "SELECT COUNT(*) FROM template_builds b JOIN templates t ON t.id = b.template_id WHERE"
                + " project_id = ? AND status = ?",
            project,
            status)
        .one(Row::asInteger);
  }

  /** False unless it was waiting. */
  static boolean begin(Sql db, String build, String server) {
    return db.execute(
            "UPDATE template_builds SET status = 'BUILDING', server = ? WHERE id = ? AND status ="
                + " 'WAITING'",
            server,
            build)
        > 0;
  }

  static void setBuilder(Sql db, String build, SandboxId builder) {
    db.execute("UPDATE template_builds SET builder_id = ? WHERE id = ?", builder, build);
  }

  /** False if the build has been given up or deleted. */
  static boolean succeed(Sql db, String build, Blueprint blueprint) {
    return db.execute(
            "UPDATE template_builds SET status = 'READY', blueprint = ? WHERE id = ? AND status ="
                + " 'BUILDING'",
            json(blueprint),
            build)
        > 0;
  }

  static void fail(Sql db, String build, TemplateBuild.Failure failure) {
    db.execute(
        "UPDATE template_builds SET status = 'ERROR', failure = ? WHERE id = ? AND status ="
            + " 'BUILDING'",
        json(failure),
        build);
  }

  /** Fails a server's builds, and returns the sandboxes in which they ran. */
  static List<SandboxId> failAll(Sql db, String server, TemplateBuild.Failure failure) {
    return db
        .select(
            "UPDATE template_builds SET status = 'ERROR', failure = ? WHERE server = ? AND status ="
                + " 'BUILDING' RETURNING builder_id",
            json(failure),
            server)
        .list(row -> Optional.ofNullable(row.orNull("builder_id", SandboxId::new)))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  static void setTag(Sql db, TemplateRow template, String tag, String build, Instant now) {
    db.execute(
        "INSERT INTO template_tags VALUES (?, ?, ?, ?) ON CONFLICT (template_id, tag) DO UPDATE SET"
            + " build_id = excluded.build_id, created_at = excluded.created_at",
        template.id(),
        tag,
        build,
        now);
  }

  static void removeTag(Sql db, TemplateRow template, String tag) {
    db.execute("DELETE FROM template_tags WHERE template_id = ? AND tag = ?", template.id(), tag);
  }

  static List<Templates.Tag> tags(Sql db, TemplateRow template) {
    return db.select(
            "SELECT * FROM template_tags WHERE template_id = ? ORDER BY tag", template.id())
        .list(row ->
            new Templates.Tag(row.text("tag"), row.text("build_id"), row.instant("created_at")));
  }

  static List<Templates.Saved> saved(Sql db, ProjectId project) {
    return db.select(
            """
            SELECT t.*, g.tag, b.source, b.created_at FROM templates t
              JOIN template_tags g ON g.template_id = t.id JOIN template_builds b ON b.id = g.build_id
            WHERE t.project_id = ? AND b.source IS NOT NULL
            """,
            project)
        .list(row ->
            new Templates.Saved(
                row.text("id"),
                row.textOrNull("name"),
                row.text("tag"),
                row.text("source"),
                row.instant("created_at")));
  }

  /** Lets go of the snapshot of each build that has lost its last tag. Its log stays a while. */
  static void releaseUntagged(Sql db, TemplateRow template) {
    for (TemplateBuild build :
        db.select(BUILDS + "t.id = ? AND blueprint IS NOT NULL AND " + UNTAGGED, template.id())
            .list(TemplateTable::build)) {
      SnapshotTable.setName(
          db, new SnapshotId(requireNonNull(requireNonNull(build.blueprint()).snapshot())), null);
      db.execute("UPDATE template_builds SET blueprint = NULL WHERE id = ?", build.id());
    }
  }

  static void delete(Sql db, TemplateRow template) {
    db.execute("DELETE FROM template_tags WHERE template_id = ?", template.id());
    releaseUntagged(db, template);
    db.execute("DELETE FROM templates WHERE id = ?", template.id());
  }

  /** Forgets old builds that nothing can start from, and then the templates that have none. */
  static void forget(Sql db, Instant waitingSince, Instant endedSince) {
    db.execute(
        "DELETE FROM template_builds WHERE blueprint IS NULL AND ((status = 'WAITING' AND"
            + " created_at < ?) OR (status <> 'BUILDING' AND created_at < ?))",
        waitingSince,
        endedSince);
    db.execute(
        "DELETE FROM templates WHERE NOT EXISTS (SELECT 1 FROM template_builds WHERE template_id ="
            + " templates.id)");
  }

  static String json(Object value) {
    return Json.MAPPER.writeValueAsString(value);
  }

  private static TemplateRow template(Row row) {
    return new TemplateRow(
        row.text("id"), new ProjectId(row.text("project_id")), row.textOrNull("name"));
  }

  private static TemplateBuild build(Row row) {
    return new TemplateBuild(
        row.text("id"),
        row.text("template_id"),
        TemplateBuild.Status.valueOf(row.text("status")),
        row.json("terms", TemplateBuild.Terms.class),
        row.orNull("blueprint", text -> Json.MAPPER.readValue(text, Blueprint.class)),
        row.orNull("failure", text -> Json.MAPPER.readValue(text, TemplateBuild.Failure.class)),
        row.instant("created_at"));
  }
}
