package dev.cubby.core.artifact;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import java.time.Instant;

/** An artifact as stored. */
record ArtifactRow(
    String id,
    SandboxId sandbox,
    String path,
    long version,
    String name,
    String type,
    BlobId blob,
    long bytes,
    String sha256,
    Instant createdAt,
    Instant expiresAt) {
  static final String ID_PREFIX = "art";

  static ArtifactRow read(Row row) {
    return new ArtifactRow(
        row.text("id"),
        new SandboxId(row.text("sandbox_id")),
        row.text("path"),
        row.number("version"),
        row.text("name"),
        row.text("type"),
        new BlobId(row.text("blob_id")),
        row.number("bytes"),
        row.text("sha256"),
        row.instant("created_at"),
        row.instant("expires_at"));
  }
}
