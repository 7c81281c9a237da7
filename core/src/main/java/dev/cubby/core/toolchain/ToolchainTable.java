package dev.cubby.core.toolchain;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.TreeMap;
import tools.jackson.core.type.TypeReference;

/** The SQL of the images that hold toolchains. */
final class ToolchainTable {
  private static final TypeReference<TreeMap<String, String>> RECIPES = new TypeReference<>() {};

  private ToolchainTable() {}

  record Built(ProjectId project, Blend blend, Image image) {}

  static void insert(Sql db, Built built) {
    Blend blend = built.blend();
    db.execute(
        "INSERT INTO toolchains VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        built.project(),
        blend.key(),
        blend.baseName(),
        blend.baseDigest(),
        Json.MAPPER.writeValueAsString(blend.recipes()),
        Json.MAPPER.writeValueAsString(built.image()),
        built.image().digest());
  }

  static boolean has(Sql db, ProjectId project, Blend blend) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM toolchains WHERE project_id = ? AND key = ?)",
            project,
            blend.key())
        .one(Row::asFlag);
  }

  static List<Built> of(Sql db, ProjectId project) {
    return db.select("SELECT * FROM toolchains WHERE project_id = ? ORDER BY key", project)
        .list(ToolchainTable::row);
  }

  static List<Built> all(Sql db) {
    return db.select("SELECT * FROM toolchains").list(ToolchainTable::row);
  }

  static void delete(Sql db, Built built) {
    db.execute(
        "DELETE FROM toolchains WHERE project_id = ? AND key = ?",
        built.project(),
        built.blend().key());
  }

  private static Built row(Row row) {
    return new Built(
        new ProjectId(row.text("project_id")),
        new Blend(
            row.text("base_name"),
            new ImageDigest(row.text("base_digest")),
            Json.MAPPER.readValue(row.text("recipes"), RECIPES)),
        row.json("image", Image.class));
  }
}
