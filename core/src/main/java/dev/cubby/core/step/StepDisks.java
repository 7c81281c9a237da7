package dev.cubby.core.step;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.FileChanges;
import dev.cubby.sdk.internal.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of what steps did to the disk. A step that may write is <em>due</em> until its checkpoint
 * has been tried, and <em>comparing</em> until its changed files are known. One that runs on after
 * its call has returned gets an <em>early</em> checkpoint then, since the disk at its end may hold
 * all that later steps did.
 */
public final class StepDisks {
  /** The hint that a due step has ended. */
  public static final String DUE = "a checkpoint is due";

  /** The hint that there are snapshots to compare. */
  public static final String COMPARING = "a step's changes are unknown";

  private static final String DUE_NOW = "due AND (ok IS NOT NULL OR returned)";

  private StepDisks() {}

  /**
   * The disk just after a step.
   *
   * @param step the latest one until then that may have written
   * @param open whether that step still runs, and has no early checkpoint
   * @param recorded whether its disk was kept; if so and {@code snapshot} is null, it was empty
   */
  public record After(StepId step, boolean open, boolean recorded, @Nullable SnapshotId snapshot) {}

  /**
   * A step whose checkpoint is to be tried now.
   *
   * @param followed whether a later step that may write has begun
   * @param before with an early checkpoint, the disk before the step
   */
  public record Due(
      StepTable.Added step,
      boolean running,
      boolean hadEarly,
      boolean followed,
      @Nullable SnapshotId before) {}

  /** A step whose changes lie between two snapshots, of which null is the empty disk. */
  public record Comparison(
      StepId step, SandboxId sandbox, @Nullable SnapshotId before, @Nullable SnapshotId after) {}

  /** The sandboxes that {@code holder} should take a checkpoint of. */
  public static List<SandboxId> owed(Sql db, String holder) {
    return db.select(
            """
            SELECT DISTINCT sandbox_id FROM steps CROSS JOIN sandboxes s
            WHERE due AND (ok IS NOT NULL OR returned) AND s.id = sandbox_id
            AND s.holder = ? AND s.status NOT IN ('QUEUED', 'STARTING')
            """,
            holder)
        .list(row -> new SandboxId(row.asText()));
  }

  /** Oldest first. */
  public static List<Due> due(Sql db, SandboxId sandbox) {
    return db
        .select(
            """
            SELECT id, ordinal, ok, recorded, before_id, EXISTS (SELECT 1 FROM steps later WHERE
              later.sandbox_id = steps.sandbox_id AND later.ordinal > steps.ordinal AND later.writes) AS followed
            FROM steps WHERE sandbox_id = ? AND
            """
                + DUE_NOW,
            sandbox)
        .list(row ->
            new Due(
                new StepTable.Added(new StepId(row.text("id")), row.number("ordinal")),
                row.flagOrNull("ok") == null,
                row.flag("recorded"),
                row.flag("followed"),
                row.orNull("before_id", SnapshotId::new)))
        .stream()
        .sorted(Comparator.comparingLong(due -> due.step().ordinal()))
        .toList();
  }

  /** Asks for an early checkpoint, or withdraws that. */
  public static void setReturned(Sql db, StepId step, boolean returned) {
    db.execute("UPDATE steps SET returned = ? WHERE id = ? AND due", returned, step);
  }

  /** Records the disk so far. The step stays due, for its end. */
  public static void recordEarly(
      Sql db, StepId step, @Nullable SnapshotId before, @Nullable SnapshotId after) {
    db.execute(
        """
        UPDATE steps SET returned = FALSE, recorded = TRUE, before_id = ?, after_id = ?, exact = FALSE
        WHERE id = ?
        """,
        before,
        after,
        step);
  }

  /** Whether another step that may write still runs, or began after this one. */
  public static boolean isOverlapped(Sql db, SandboxId sandbox, StepTable.Added step) {
    return db.select(
            """
            SELECT EXISTS (SELECT 1 FROM steps WHERE sandbox_id = ? AND ordinal > ? AND writes)
                OR EXISTS (SELECT 1 FROM steps WHERE sandbox_id = ? AND ok IS NULL AND due)
            """,
            sandbox,
            step.ordinal(),
            sandbox)
        .one(Row::asFlag);
  }

  /** Whether the disk is unknown just before a step, so that its changes may include others'. */
  public static boolean followsGap(Sql db, SandboxId sandbox, StepTable.Added step) {
    return latest(db, sandbox, step.ordinal() - 1)
        .filter(earlier -> !earlier.recorded())
        .isPresent();
  }

  /** Records the disk after a step; null stands for the empty disk. */
  public static void record(Sql db, StepId step, @Nullable SnapshotId after, boolean exact) {
    db.execute(
        "UPDATE steps SET due = FALSE, recorded = TRUE, after_id = ?, exact = ? WHERE id = ?",
        after,
        exact,
        step);
  }

  /** Leaves a step without a checkpoint. */
  public static void skip(Sql db, StepId step) {
    db.execute("UPDATE steps SET due = FALSE WHERE id = ?", step);
  }

  /** For when the disk on which they ran is gone. */
  public static void skipAll(Sql db, SandboxId sandbox) {
    db.execute("UPDATE steps SET due = FALSE WHERE sandbox_id = ? AND due", sandbox);
  }

  /** Asks for a recorded step's changes to be worked out. */
  public static void compareWith(Sql db, StepId step, @Nullable SnapshotId before) {
    db.execute("UPDATE steps SET comparing = TRUE, before_id = ? WHERE id = ?", before, step);
  }

  /** The sandboxes with changes that {@code holder} can work out now. */
  public static List<SandboxId> uncompared(Sql db, String holder) {
    return db.select(
            """
            SELECT DISTINCT sandbox_id FROM steps CROSS JOIN sandboxes s
            WHERE comparing AND s.id = sandbox_id AND s.holder = ? AND s.status NOT IN ('QUEUED', 'STARTING')
            """,
            holder)
        .list(row -> new SandboxId(row.asText()));
  }

  public static Optional<Comparison> nextComparison(Sql db, SandboxId sandbox) {
    return comparison(db, "comparing AND sandbox_id = ? ORDER BY ordinal LIMIT 1", sandbox);
  }

  /** The step, if its changes are known. */
  public static Optional<Comparison> compared(Sql db, SandboxId sandbox, StepId step) {
    return comparison(db, "sandbox_id = ? AND id = ? AND changed_files > 0", sandbox, step);
  }

  /** The step at {@code ordinal}, if it was a rewind. */
  public static Optional<Comparison> rewindAt(Sql db, SandboxId sandbox, long ordinal) {
    return comparison(db, "sandbox_id = ? AND ordinal = ? AND kind = 'rewind'", sandbox, ordinal);
  }

  /**
   * Whether a step that a caller can change files with has begun after the one at {@code ordinal}.
   */
  public static boolean hasChangedSince(Sql db, SandboxId sandbox, long ordinal) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM steps WHERE sandbox_id = ? AND ordinal > ? AND writes AND"
                + " kind NOT IN ('save', 'fork'))",
            sandbox,
            ordinal)
        .one(Row::asFlag);
  }

  /** Whether a command has run at any time since a step began. */
  public static boolean hasRunSince(Sql db, StepId step) {
    return db.select(
            """
            SELECT EXISTS (SELECT 1 FROM steps s JOIN processes p ON p.sandbox_id = s.sandbox_id
              WHERE s.id = ? AND (NOT p.drained OR p.finished_at > s.taken_at))
            """,
            step)
        .one(Row::asFlag);
  }

  private static Optional<Comparison> comparison(Sql db, String condition, Object... values) {
    return db.select("SELECT * FROM steps WHERE " + condition, values)
        .first(row ->
            new Comparison(
                new StepId(row.text("id")),
                new SandboxId(row.text("sandbox_id")),
                row.orNull("before_id", SnapshotId::new),
                row.orNull("after_id", SnapshotId::new)));
  }

  /** Null if they cannot be known. */
  public static void setChanges(Sql db, StepId step, @Nullable FileChanges changes) {
    db.execute(
        "UPDATE steps SET comparing = FALSE, changes = ?, changed_files = ? WHERE id = ?",
        changes == null ? null : Json.MAPPER.writeValueAsString(changes),
        changes == null ? null : changes.total(),
        step);
  }

  /** Empty if the sandbox has no such step. */
  public static Optional<After> after(Sql db, SandboxId sandbox, StepId step) {
    return db.select("SELECT ordinal FROM steps WHERE id = ? AND sandbox_id = ?", step, sandbox)
        .first(Row::asNumber)
        .flatMap(ordinal -> latest(db, sandbox, ordinal));
  }

  /** The disk after the step at {@code ordinal}, of which the start is 1. */
  public static Optional<After> latest(Sql db, SandboxId sandbox, long ordinal) {
    return db.select(
            "SELECT * FROM steps WHERE sandbox_id = ? AND ordinal <= ? AND writes ORDER BY ordinal"
                + " DESC LIMIT 1",
            sandbox,
            ordinal)
        .first(row ->
            new After(
                new StepId(row.text("id")),
                row.flagOrNull("ok") == null && !row.flag("recorded"),
                row.flag("recorded"),
                row.orNull("after_id", SnapshotId::new)));
  }
}
