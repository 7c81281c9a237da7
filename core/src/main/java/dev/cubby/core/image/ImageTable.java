package dev.cubby.core.image;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SQL of images' names, and of all else that refers to an image. */
final class ImageTable {
  /** One statement, so that a reference that passes from one table to another is never missed. */
  private static final String REFERENCES =
      """
      (SELECT project_id, image_digest FROM images
       UNION ALL SELECT project_id, image_digest FROM sandboxes WHERE ended_at IS NULL
       UNION ALL SELECT project_id, image_digest FROM snapshots
       UNION ALL SELECT project_id, image_digest FROM workspaces
       UNION ALL SELECT project_id, image_digest FROM toolchains) AS refs
      WHERE image_digest IS NOT NULL
      """;

  private ImageTable() {}

  static Optional<Image> find(Sql db, ProjectId project, String name) {
    return db.select("SELECT image FROM images WHERE project_id = ? AND name = ?", project, name)
        .first(row -> row.json("image", Image.class));
  }

  static List<ImageInfo> list(Sql db, ProjectId project) {
    return db.select("SELECT * FROM images WHERE project_id = ? ORDER BY name", project)
        .list(ImageTable::info);
  }

  static int countOthers(Sql db, ProjectId project, String name) {
    return db.select(
            "SELECT COUNT(*) FROM images WHERE project_id = ? AND name <> ?", project, name)
        .one(Row::asInteger);
  }

  /** Replaces any image of that name. */
  static ImageInfo put(
      Sql db,
      ProjectId project,
      Image image,
      @Nullable ImageDigest registryDigest,
      long bytes,
      Instant now) {
    delete(db, project, image.name());
    return db.select(
            """
            INSERT INTO images (project_id, name, image, image_digest, registry_digest, bytes, created_at)
            VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *
            """,
            project,
            image.name(),
            Json.MAPPER.writeValueAsString(image),
            image.digest(),
            registryDigest,
            bytes,
            now)
        .one(ImageTable::info);
  }

  static void delete(Sql db, ProjectId project, String name) {
    db.execute("DELETE FROM images WHERE project_id = ? AND name = ?", project, name);
  }

  /** Keeps every other change to the project's names and pulls waiting. */
  static void lock(Sql db, ProjectId project) {
    db.execute("UPDATE projects SET name = name WHERE id = ?", project);
  }

  static Set<ImageDigest> referenced(Sql db) {
    return digests(db.select("SELECT DISTINCT image_digest FROM " + REFERENCES));
  }

  static Set<ImageDigest> referenced(Sql db, ProjectId project) {
    return digests(
        db.select(
            "SELECT DISTINCT image_digest FROM " + REFERENCES + "AND project_id = ?", project));
  }

  static int countReferences(Sql db, ProjectId project, ImageDigest digest) {
    return db.select(
            "SELECT COUNT(*) FROM " + REFERENCES + "AND project_id = ? AND image_digest = ?",
            project,
            digest)
        .one(Row::asInteger);
  }

  static ImageInfo info(
      Image image, boolean builtIn, @Nullable String registryDigest, long bytes, Instant at) {
    return new ImageInfo(
        image.name(),
        image.digest().value(),
        registryDigest,
        builtIn,
        bytes,
        image.user().isEmpty() ? null : image.user(),
        image.directory().isEmpty() ? null : image.directory(),
        at);
  }

  private static ImageInfo info(Row row) {
    return info(
        row.json("image", Image.class),
        false,
        row.textOrNull("registry_digest"),
        row.number("bytes"),
        row.instant("created_at"));
  }

  private static Set<ImageDigest> digests(Sql.Query query) {
    return Set.copyOf(query.list(row -> new ImageDigest(row.asText())));
  }
}
