package dev.cubby.kubernetes.pod;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Loss;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The SQL of pods. */
final class PodTable {
  private PodTable() {}

  static Optional<PodRow> named(Sql db, String name) {
    return where(db, "name = ?", name).stream().findFirst();
  }

  static Optional<PodRow> of(Sql db, SandboxId sandbox) {
    return where(db, "sandbox_id = ?", sandbox).stream().findFirst();
  }

  static Optional<PodRow> on(Sql db, DiskId disk) {
    return where(db, "disk_id = ? AND state <> 'LOST'", disk).stream().findFirst();
  }

  /** Oldest first. */
  static List<PodRow> warm(Sql db) {
    return where(db, "state = 'WARM' ORDER BY since");
  }

  static Set<SandboxId> sandboxes(Sql db) {
    return Set.copyOf(
        db.select("SELECT sandbox_id FROM pods WHERE state IN ('STARTING', 'RUNNING')")
            .list(row -> new SandboxId(row.asText())));
  }

  /** The state of every pod, by its name. */
  static Map<String, PodRow.State> states(Sql db) {
    return db
        .select("SELECT name, state FROM pods")
        .list(row -> Map.entry(row.text("name"), PodRow.State.valueOf(row.text("state"))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  static PodRow insert(
      Sql db, PodRow.State state, ImageDigest image, Limits limits, String shape, Instant now) {
    return db.select(
            "INSERT INTO pods (name, state, image_digest, limits, shape, since) VALUES (?, ?, ?, ?,"
                + " ?, ?) RETURNING *",
            "sandbox-" + Ids.randomText(16),
            state,
            image,
            Json.MAPPER.writeValueAsString(limits),
            shape,
            now)
        .one(PodTable::row);
  }

  /** Empty if it is no longer warm. */
  static Optional<PodRow> claim(Sql db, PodRow warm, SandboxSpec spec, Instant now) {
    return db.select(
            """
            UPDATE pods SET state = 'STARTING', sandbox_id = ?, epoch = ?, disk_id = ?, since = ?
            WHERE name = ? AND state = 'WARM' RETURNING *
            """,
            spec.id(),
            spec.epoch(),
            spec.disk(),
            now,
            warm.name())
        .first(PodTable::row);
  }

  static void setEpoch(Sql db, PodRow pod, long epoch) {
    db.execute("UPDATE pods SET epoch = ?, unsaved_at = NULL WHERE name = ?", epoch, pod.name());
  }

  static void markUnsaved(Sql db, PodRow pod, Instant now) {
    db.execute("UPDATE pods SET unsaved_at = ? WHERE name = ?", now, pod.name());
  }

  /** Keeps a server that has lost its lock from putting old files in the place of newer ones. */
  static void requireRunning(Sql db, PodRow pod) {
    if (db.execute("UPDATE pods SET state = state WHERE name = ? AND state = 'RUNNING'", pod.name())
        == 0) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The sandbox lost its pod while its files were being saved.",
          "Check its status, and try again.");
    }
  }

  /** How the latest files of a disk were lost, until their sandbox has been stopped. */
  static Optional<Loss> lossOf(Sql db, DiskId disk) {
    return where(db, "disk_id = ? AND state = 'LOST'", disk).stream()
        .map(pod -> requireNonNull(pod.loss()))
        .filter(loss -> !loss.filesKept())
        .findFirst();
  }

  static Set<SandboxId> lostWithFiles(Sql db) {
    return where(db, "state = 'LOST'").stream()
        .filter(pod -> !requireNonNull(pod.loss()).filesKept())
        .map(pod -> pod.claimed().sandbox())
        .collect(Collectors.toSet());
  }

  static void markRunning(Sql db, PodRow pod, String address, Instant now) {
    db.execute(
        "UPDATE pods SET state = 'RUNNING', address = ?, since = ? WHERE name = ?",
        address,
        now,
        pod.name());
  }

  static void markLost(Sql db, PodRow pod, Loss loss, Instant now) {
    db.execute(
        "UPDATE pods SET state = 'LOST', loss = ?, since = ? WHERE name = ?",
        Json.MAPPER.writeValueAsString(loss),
        now,
        pod.name());
  }

  /** False if its state has changed since it was read. */
  static boolean forget(Sql db, PodRow pod) {
    return db.execute("DELETE FROM pods WHERE name = ? AND state = ?", pod.name(), pod.state()) > 0;
  }

  /** Forgets old probes, and old losses that no sandbox can still ask about. */
  static void forgetStale(Sql db, Instant before) {
    db.execute(
        """
        DELETE FROM pods WHERE state IN ('LOST', 'PROBE') AND since < ?
        AND NOT EXISTS (SELECT 1 FROM sandboxes WHERE id = sandbox_id AND ended_at IS NULL)
        """,
        before);
  }

  private static List<PodRow> where(Sql db, String condition, Object... values) {
    return db.select("SELECT * FROM pods WHERE " + condition, values).list(PodTable::row);
  }

  private static PodRow row(Row row) {
    return new PodRow(
        row.text("name"),
        PodRow.State.valueOf(row.text("state")),
        new ImageDigest(row.text("image_digest")),
        row.json("limits", Limits.class),
        row.text("shape"),
        row.orNull(
            "sandbox_id",
            id ->
                new PodRow.Claim(
                    new SandboxId(id), row.number("epoch"), new DiskId(row.text("disk_id")))),
        row.textOrNull("address"),
        row.orNull("loss", json -> Json.MAPPER.readValue(json, Loss.class)),
        row.instantOrNull("unsaved_at"),
        row.instant("since"));
  }
}
