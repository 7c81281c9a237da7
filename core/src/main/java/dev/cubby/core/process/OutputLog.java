package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.OutputStreamName;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The stored output of commands, as raw chunks. Each stream keeps its head and its tail, and each
 * sandbox its newest logs; readers see what was dropped as a jump in offsets.
 */
final class OutputLog {
  static final int MAX_CHUNK = 256 << 10;

  /** What a row costs beside its bytes, so that many tiny writes cannot evade the limits. */
  private static final int ROW_BYTES = 128;

  private final long halfBytes;
  private final long sandboxBytes;

  /** Part of one stream. Sorting by {@code arrival} puts both streams in the order they came. */
  record Chunk(ProcessEvent.Output output, long arrival) {}

  OutputLog(Settings settings) {
    this.halfBytes = settings.get(Settings.LOG) / 2;
    this.sandboxBytes = settings.get(Settings.SANDBOX_LOGS);
  }

  /** Stores output that follows {@code from}, and returns the new end. */
  OutputCursor append(
      Sql db, ProcessRow process, OutputCursor from, List<ProcessEvent.Output> outputs) {
    OutputCursor end = from;
    long growth = 0;
    for (ProcessEvent.Output output : outputs) {
      end = end.with(output.stream(), output.end());
      growth +=
          (output.bytes().length + (long) ROW_BYTES)
              * db.execute(
                  "INSERT INTO output VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                  process.id(),
                  output.stream(),
                  output.offset(),
                  output.end(),
                  end.stdout() + end.stderr(),
                  output.bytes());
    }
    for (OutputStreamName stream : OutputStreamName.values()) {
      if (end.of(stream) > 2 * halfBytes) {
        growth -= dropMiddle(db, process.id(), stream, end.of(stream) - halfBytes);
      }
    }
    // A server that stalled may write after the one that took over.
    db.execute(
        """
        UPDATE processes SET stdout_end = CASE WHEN stdout_end > ? THEN stdout_end ELSE ? END,
          stderr_end = CASE WHEN stderr_end > ? THEN stderr_end ELSE ? END, log_bytes = log_bytes + ?
        WHERE id = ?
        """,
        end.stdout(),
        end.stdout(),
        end.stderr(),
        end.stderr(),
        growth,
        process.id());
    long kept = charge(db, process.sandbox(), growth);
    while (kept > sandboxBytes) {
      kept = charge(db, process.sandbox(), -dropOldest(db, process.sandbox()));
    }
    return end;
  }

  /** Up to {@code limit} unbroken bytes: the first that are kept at or after {@code from}. */
  static List<Chunk> read(
      Sql db, ProcessRow process, OutputStreamName stream, long from, int limit) {
    long end = process.end().of(stream);
    if (from >= end) {
      return List.of();
    }
    List<Chunk> chunks = unbroken(db, process.id(), stream, from, Math.min(end, from + limit));
    if (!chunks.isEmpty()) {
      return chunks;
    }
    return db.select(
            "SELECT start_offset FROM output WHERE process_id = ? AND stream = ? AND end_offset > ?"
                + " ORDER BY end_offset LIMIT 1",
            process.id(),
            stream,
            from)
        .first(Row::asNumber)
        .map(next -> unbroken(db, process.id(), stream, next, Math.min(end, next + limit)))
        .orElse(List.of());
  }

  /** As {@link #read}, in one piece. If nothing is left, that is empty and lies at the end. */
  static ProcessEvent.Output slice(
      Sql db, ProcessRow process, OutputStreamName stream, long from, int limit) {
    List<Chunk> chunks = read(db, process, stream, from, limit);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    chunks.forEach(chunk -> bytes.writeBytes(chunk.output().bytes()));
    long offset =
        chunks.isEmpty()
            ? Math.max(from, process.end().of(stream))
            : chunks.getFirst().output().offset();
    return new ProcessEvent.Output(stream, offset, bytes.toByteArray());
  }

  private static List<Chunk> unbroken(
      Sql db, ProcessId id, OutputStreamName stream, long from, long to) {
    List<Chunk> stored =
        db.select(
                """
                SELECT start_offset, arrival, bytes FROM output WHERE process_id = ? AND stream = ?
                AND end_offset > ? AND end_offset < ? AND start_offset < ? ORDER BY end_offset
                """,
                id,
                stream,
                from,
                to + MAX_CHUNK,
                to)
            .list(row ->
                new Chunk(
                    new ProcessEvent.Output(stream, row.number("start_offset"), row.bytes("bytes")),
                    row.number("arrival")));
    List<Chunk> chunks = new ArrayList<>();
    long at = from;
    for (Chunk chunk : stored) {
      ProcessEvent.Output whole = chunk.output();
      if (whole.offset() > at || at >= to) {
        break;
      }
      long until = Math.min(to, whole.end());
      byte[] part =
          Arrays.copyOfRange(
              whole.bytes(), (int) (at - whole.offset()), (int) (until - whole.offset()));
      chunks.add(new Chunk(new ProcessEvent.Output(stream, at, part), chunk.arrival()));
      at = until;
    }
    return chunks;
  }

  private long dropMiddle(Sql db, ProcessId id, OutputStreamName stream, long tailStart) {
    return db
        .select(
            """
            DELETE FROM output WHERE process_id = ? AND stream = ?
            AND end_offset > ? AND end_offset <= ? AND start_offset >= ? RETURNING end_offset - start_offset
            """,
            id,
            stream,
            halfBytes,
            tailStart,
            halfBytes)
        .list(Row::asNumber)
        .stream()
        .mapToLong(length -> length + ROW_BYTES)
        .sum();
  }

  private static long dropOldest(Sql db, SandboxId sandbox) {
    Map.Entry<String, Long> oldest =
        db.select(
                "SELECT id, log_bytes FROM processes WHERE sandbox_id = ? AND log_bytes > 0 ORDER"
                    + " BY drained DESC, ordinal LIMIT 1",
                sandbox)
            .one(row -> Map.entry(row.text("id"), row.number("log_bytes")));
    db.execute("DELETE FROM output WHERE process_id = ?", oldest.getKey());
    db.execute("UPDATE processes SET log_bytes = 0 WHERE id = ?", oldest.getKey());
    return oldest.getValue();
  }

  private static long charge(Sql db, SandboxId sandbox, long bytes) {
    return db.select(
            "UPDATE sandboxes SET log_bytes = log_bytes + ? WHERE id = ? RETURNING log_bytes",
            bytes,
            sandbox)
        .one(Row::asNumber);
  }
}
