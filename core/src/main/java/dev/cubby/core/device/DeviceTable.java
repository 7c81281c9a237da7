package dev.cubby.core.device;

import dev.cubby.core.egress.Address;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Device;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of devices. */
public final class DeviceTable {
  /** In a sandbox, every device answers on adb's usual port. */
  public static final int PORT = 5555;

  private static final String DOMAIN = ".device.cubby.internal";

  private DeviceTable() {}

  /** Where a host name leads, if it is that of a device that the sandbox has. */
  public static Optional<Address> lentTo(Sql db, SandboxId sandbox, String host) {
    if (!host.endsWith(DOMAIN)) {
      return Optional.empty();
    }
    return db.select(
            "SELECT address FROM devices WHERE leased_by = ? AND name = ?",
            sandbox,
            host.substring(0, host.length() - DOMAIN.length()))
        .first(row -> Address.parse(row.asText(), PORT));
  }

  static List<Device> all(Sql db, ProjectId project) {
    return db.select(
            """
            SELECT d.name, d.platform, d.address, s.id AS holder FROM devices d
            LEFT JOIN sandboxes s ON s.id = d.leased_by AND s.ended_at IS NULL WHERE d.project_id = ? ORDER BY d.name
            """,
            project)
        .list(row ->
            new Device(
                row.text("name"),
                row.text("platform"),
                row.text("name") + DOMAIN + ":" + PORT,
                row.textOrNull("holder"),
                row.text("address")));
  }

  /** As {@link #all}, and they stay so until the transaction ends. */
  static List<Device> lock(Sql db, ProjectId project) {
    db.execute("UPDATE projects SET name = name WHERE id = ?", project);
    return all(db, project);
  }

  static boolean isTaken(Sql db, Address address, ProjectId project, String name) {
    return db.select(
            "SELECT COUNT(*) > 0 FROM devices WHERE address = ? AND NOT (project_id = ? AND name ="
                + " ?)",
            address,
            project,
            name)
        .one(Row::asFlag);
  }

  static void put(Sql db, ProjectId project, String name, String platform, Address address) {
    db.execute(
        "INSERT INTO devices VALUES (?, ?, ?, ?, NULL) ON CONFLICT (project_id, name) DO UPDATE SET"
            + " address = excluded.address",
        project,
        name,
        platform,
        address);
  }

  static void setHolder(Sql db, ProjectId project, String name, @Nullable SandboxId holder) {
    db.execute(
        "UPDATE devices SET leased_by = ? WHERE project_id = ? AND name = ?",
        holder,
        project,
        name);
  }

  static void delete(Sql db, ProjectId project, String name) {
    db.execute("DELETE FROM devices WHERE project_id = ? AND name = ?", project, name);
  }
}
