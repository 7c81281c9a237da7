package dev.cubby.core.vault;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Mask;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Secret;
import dev.cubby.sdk.internal.Json;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The one place where secrets' values are encrypted and decrypted. It checks no permission. */
public final class Vault {
  static final String INJECTED =
      """
      FROM sandbox_secrets i JOIN sandboxes b ON b.id = i.sandbox_id
      JOIN secrets s ON s.project_id = b.project_id AND s.folded_name = i.folded_name
      WHERE i.sandbox_id = ?
      """;

  private final Store store;
  private final Sealer sealer;
  private final Map<ProjectId, Versioned> masks = new ConcurrentHashMap<>();

  /** A secret that a sandbox has been given. */
  public record Held(String name, String value, List<String> hosts, String placeholder) {
    public boolean isBound() {
      return !hosts.isEmpty();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private record Versioned(long version, Mask mask) {}

  public Vault(Store store, String key) {
    this.store = store;
    this.sealer = new Sealer(key);
  }

  /** Encrypts a secret of Cubby's own. {@code place} must be given again to open it. */
  public String seal(String value, String place) {
    return Base64.getEncoder().encodeToString(sealer.seal(value, place));
  }

  /** Empty if it was sealed with another key. */
  public Optional<String> open(String sealed, String place) {
    return sealer.open(Base64.getDecoder().decode(sealed), place);
  }

  /** A secret keeps its placeholder, so running commands follow a new value at once. */
  public void put(Sql db, ProjectId project, Secret secret, String value) {
    String folded = SecretTable.fold(secret.name());
    SecretTable.retire(db, project, folded, secret.updatedAt());
    db.execute(
        """
        INSERT INTO secrets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (project_id, folded_name) DO UPDATE SET name = excluded.name,
          sealed = excluded.sealed, hosts = excluded.hosts, masked = excluded.masked,
          updated_at = excluded.updated_at, updated_by = excluded.updated_by
        """,
        project,
        folded,
        secret.name(),
        sealer.seal(value, project + " " + folded),
        Json.MAPPER.writeValueAsString(secret.hosts()),
        "cubby_placeholder_" + Ids.randomText(24),
        secret.masked(),
        secret.updatedAt(),
        secret.updatedBy());
  }

  /** Seals a lent token, which is masked like a secret once this transaction has stored it. */
  public byte[] sealLent(Sql db, ProjectId project, ProcessId execution, String token) {
    SecretTable.changed(db, project);
    return sealer.seal(token, project + " " + execution);
  }

  /** Throws {@code CONFLICT} if one cannot be decrypted. */
  public List<Held> heldBy(SandboxId sandbox) {
    return store.read(db ->
        db.select("SELECT s.* " + INJECTED, sandbox)
            .list(row ->
                new Held(
                    row.text("name"),
                    open(row).orElseThrow(() -> unreadable(row.text("name"))),
                    SecretTable.hosts(row),
                    row.text("placeholder"))));
  }

  /** Hides all of the secrets of a sandbox's project, whether it was given them or not. */
  public Mask mask(SandboxId sandbox) {
    return mask("id = (SELECT project_id FROM sandboxes WHERE id = ?)", sandbox);
  }

  public Mask mask(ProjectId project) {
    return mask("id = ?", project);
  }

  private Mask mask(String condition, Record id) {
    return store.read(db ->
        db.select(
                "SELECT id, secrets_version FROM projects WHERE secrets_version > 0 AND "
                    + condition,
                id)
            .first(row -> Map.entry(new ProjectId(row.text("id")), row.number("secrets_version")))
            .map(latest -> mask(db, latest.getKey(), latest.getValue()))
            .orElse(Mask.NONE));
  }

  private Mask mask(Sql db, ProjectId project, long version) {
    Versioned had = masks.get(project);
    if (had != null && had.version() == version) {
      return had.mask();
    }
    Map<Boolean, List<String>> byBound =
        db
            .select(
                """
                SELECT project_id, folded_name, sealed, hosts FROM secrets WHERE project_id = ?
                UNION ALL
                SELECT project_id, folded_name, sealed, '[]' FROM retired_secrets WHERE project_id = ?
                UNION ALL
                SELECT project_id, execution_id, sealed, '[]' FROM lent_tokens WHERE project_id = ?
                """,
                project,
                project,
                project)
            .list(row -> Map.entry(!SecretTable.hosts(row).isEmpty(), open(row).orElse("")))
            .stream()
            .collect(
                Collectors.partitioningBy(
                    Map.Entry::getKey,
                    Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    Mask mask = new Mask(requireNonNull(byBound.get(false)), requireNonNull(byBound.get(true)));
    masks.put(project, new Versioned(version, mask));
    return mask;
  }

  private Optional<String> open(Row row) {
    return sealer.open(row.bytes("sealed"), row.text("project_id") + " " + row.text("folded_name"));
  }

  private static CubbyException unreadable(String name) {
    return new CubbyException(
        ErrorCode.CONFLICT,
        "The secret %s cannot be decrypted: secrets.key is not the one with which it was set."
            .formatted(name),
        "The owner restores that file in the data directory, or an admin sets the secret again.");
  }
}
