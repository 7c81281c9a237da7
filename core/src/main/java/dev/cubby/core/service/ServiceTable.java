package dev.cubby.core.service;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Optional;

/** The SQL of services as they are declared. */
public final class ServiceTable {
  /** 130 bits, and short enough for one label of a host name. */
  private static final int KEY_LENGTH = 26;

  private static final String ROWS =
      """
      SELECT v.*, s.project_id, s.status, t.status AS server_status, p.port AS preview_port,
        v.boot = COALESCE(s.guest_token_hash, '-') AS fresh
      FROM services v JOIN sandboxes s ON s.id = v.sandbox_id
      LEFT JOIN sandboxes t ON t.id = COALESCE(v.linked_id, v.sandbox_id)
      LEFT JOIN preview_ports p ON p.preview_key = v.preview_key WHERE
      """;

  private ServiceTable() {}

  public static Optional<ServiceRow> find(Sql db, SandboxId sandbox, String name) {
    return db.select(ROWS + "v.sandbox_id = ? AND v.name = ?", sandbox, name)
        .first(ServiceTable::row);
  }

  static String newKey() {
    return Ids.randomText(KEY_LENGTH);
  }

  public static Optional<ServiceRow> byKey(Sql db, String key) {
    return db.select(ROWS + "v.preview_key = ?", key).first(ServiceTable::row);
  }

  static List<ServiceRow> of(Sql db, SandboxId sandbox) {
    return db.select(ROWS + "v.sandbox_id = ? ORDER BY v.ordinal", sandbox).list(ServiceTable::row);
  }

  /** The services of unfinished sandboxes that lead to this one. */
  static List<ServiceRow> linkedTo(Sql db, SandboxId sandbox) {
    return db.select(
            ROWS
                + "v.linked_id = ? AND s.ended_at IS NULL ORDER BY s.created_at, v.ordinal LIMIT"
                + " 100",
            sandbox)
        .list(ServiceTable::row);
  }

  /** As {@link #of}, and they stay so until the transaction ends. */
  static List<ServiceRow> lock(Sql db, SandboxId sandbox) {
    db.execute("UPDATE sandboxes SET steps = steps WHERE id = ?", sandbox);
    return of(db, sandbox);
  }

  /** Adds or changes a service. With {@code anew}, what ran for it is given up. */
  static void put(Sql db, SandboxId sandbox, Spec spec, boolean anew) {
    db.execute(
        """
        INSERT INTO services (sandbox_id, name, ordinal, spec, web)
        VALUES (?, ?, (SELECT COALESCE(MAX(ordinal), 0) + 1 FROM services WHERE sandbox_id = ?), ?, ?)
        ON CONFLICT (sandbox_id, name) DO UPDATE SET spec = excluded.spec, web = excluded.web
        """,
        sandbox,
        spec.name(),
        sandbox,
        Json.MAPPER.writeValueAsString(spec),
        spec.look().web());
    if (anew) {
      db.execute(
          """
          UPDATE services SET revision = revision + 1, linked_id = ?, state = ?, detail = NULL,
            process_id = NULL, boot = '' WHERE sandbox_id = ? AND name = ?
          """,
          spec.fromBox(),
          spec.supervised() ? Service.State.WAITING : null,
          sandbox,
          spec.name());
    }
  }

  static void delete(Sql db, SandboxId sandbox, String name) {
    db.execute("DELETE FROM services WHERE sandbox_id = ? AND name = ?", sandbox, name);
  }

  /**
   * Sees to it that the web services and the first one have a key, and no other has. Nobody asks
   * for a runner's first.
   */
  static void settleKeys(Sql db, SandboxId sandbox) {
    List<ServiceRow> all = of(db, sandbox);
    boolean runner =
        db.select("SELECT COUNT(*) > 0 FROM runners WHERE sandbox_id = ?", sandbox)
            .one(Row::asFlag);
    for (ServiceRow service : all) {
      boolean previewed =
          service.spec().externalUrl() == null
              && (service.spec().look().web() || (!runner && service.equals(all.getFirst())));
      if (previewed != (service.previewKey() != null)) {
        setKey(db, service, previewed);
      }
    }
  }

  /** Gives it a new key, or none. */
  static void setKey(Sql db, ServiceRow service, boolean previewed) {
    GuestKeys.removeAll(db, service);
    db.execute(
        "UPDATE services SET preview_key = ? WHERE sandbox_id = ? AND name = ?",
        previewed ? newKey() : null,
        service.sandbox(),
        service.name());
  }

  private static ServiceRow row(Row row) {
    return new ServiceRow(
        new ProjectId(row.text("project_id")),
        new SandboxId(row.text("sandbox_id")),
        row.json("spec", Spec.class),
        row.number("revision"),
        row.textOrNull("preview_key"),
        row.integerOrNull("preview_port"),
        row.orNull("linked_id", SandboxId::new),
        SandboxStatus.valueOf(row.text("status")),
        row.orNull("server_status", SandboxStatus::valueOf),
        row.orNull(
            "state",
            state ->
                new ServiceRow.Run(
                    Service.State.valueOf(state),
                    row.instant("since"),
                    row.textOrNull("detail"),
                    row.orNull("process_id", ProcessId::new),
                    row.number("failures"),
                    row.flag("fresh"))));
  }
}
