package dev.cubby.core.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.sandbox.Sandboxes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps what each running sandbox used over the last while, which E2B's SDKs ask for as a series.
 */
public final class Samples {
  public static final Duration EVERY = Duration.ofSeconds(5);
  private static final Duration KEPT = Duration.ofHours(1);

  private final Context context;
  private final Sandboxes sandboxes;

  /** One reading. {@code cpuPercent} is of all its cores, since the reading before. */
  public record Sample(Instant at, double cpuPercent, long memoryBytes, long diskBytes) {}

  private record Reading(Instant at, long cpuMillis, long memoryBytes, long diskBytes) {}

  Samples(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.sandboxes = sandboxes;
  }

  /** Oldest first. */
  public List<Sample> of(E2bSandbox sandbox, Instant from, Instant until) {
    List<Sample> samples = new ArrayList<>();
    Reading before = new Reading(sandbox.row().createdAt(), 0, 0, 0);
    for (Reading now :
        context
            .store()
            .read(db ->
                db.select(
                        "SELECT * FROM e2b_samples WHERE e2b_id = ? ORDER BY taken_at",
                        sandbox.id())
                    .list(row ->
                        new Reading(
                            row.instant("taken_at"),
                            row.number("cpu_ms"),
                            row.number("memory_bytes"),
                            row.number("disk_bytes"))))) {
      double available =
          Math.max(1, Duration.between(before.at(), now.at()).toMillis())
              * sandbox.row().resources().cpus();
      if (!now.at().isBefore(from) && !now.at().isAfter(until)) {
        samples.add(
            new Sample(
                now.at(),
                Math.clamp(
                    Math.round(10_000 * (now.cpuMillis() - before.cpuMillis()) / available) / 100.0,
                    0,
                    100),
                now.memoryBytes(),
                now.diskBytes()));
      }
      before = now;
    }
    return samples;
  }

  /** Call it {@link #EVERY} so often. */
  public void take() {
    for (E2bSandbox sandbox : context.store().read(db -> E2bTable.ready(db, context.holder()))) {
      sandboxes
          .consumption(sandbox.row())
          .ifPresent(used ->
              context
                  .store()
                  .change(db ->
                      db.execute(
                          "INSERT INTO e2b_samples VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                          sandbox.id(),
                          context.now(),
                          used.cpuMillis(),
                          used.memoryBytes(),
                          requireNonNullElse(sandbox.row().disk().bytes(), 0L))));
    }
  }

  public void collect() {
    context
        .store()
        .change(db ->
            db.execute("DELETE FROM e2b_samples WHERE taken_at < ?", context.now().minus(KEPT)));
  }
}
