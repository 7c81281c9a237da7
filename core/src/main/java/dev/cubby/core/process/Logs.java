package dev.cubby.core.process;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.OutputPage;
import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads commands' logs, also after their sandbox has ended. Reading is not activity. */
public final class Logs {

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  public Logs(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  /** A page of clean text. With {@code waitSec}, waits that long for there to be any. */
  public OutputPage page(
      Caller caller,
      String reference,
      String execId,
      @Nullable String cursor,
      @Nullable Double waitSec) {
    OutputCursor from = Results.cursor(cursor);
    ProcessRow process = Processes.find(store, sandboxes.find(caller, reference), execId);
    Duration wait = Times.wait(context.settings(), requireNonNullElse(waitSec, 0.0));
    return context
        .hints()
        .await(
            process.id(),
            wait,
            () -> store.read(db -> look(db, ProcessTable.reread(db, process), from)),
            Look::worthReturning)
        .page();
  }

  /** A command's children may write on after it has ended, so only a drained log is complete. */
  private record Look(OutputPage page, boolean worthReturning) {}

  private static Look look(Sql db, ProcessRow process, OutputCursor from) {
    OutputPage page = page(db, process, from);
    return new Look(page, process.drained() || !page.cursor().equals(Results.cursor(from)));
  }

  /** Refuses a cursor that no log gave. */
  public static @Nullable String checkCursor(@Nullable String cursor) {
    var _ = Results.cursor(cursor);
    return cursor;
  }

  /** Opens the raw log, with both streams in the order they came. */
  public Events open(
      Caller caller, String reference, String execId, @Nullable String cursor, boolean follow) {
    SandboxRow sandbox = sandboxes.find(caller, reference);
    return new Reader(
        sandbox, Processes.find(store, sandbox, execId), Results.cursor(cursor), follow);
  }

  private static OutputPage page(Sql db, ProcessRow process, OutputCursor from) {
    Excerpt stdout =
        Excerpt.page(db, process, OutputStreamName.STDOUT, from.stdout(), Excerpt.BYTES);
    Excerpt stderr =
        Excerpt.page(db, process, OutputStreamName.STDERR, from.stderr(), Excerpt.BYTES);
    OutputCursor next = new OutputCursor(stdout.end(), stderr.end());
    return new OutputPage(
        process.status(),
        process.exitCode(),
        !next.equals(from) && isBehind(next, process),
        Results.cursor(next),
        stdout.omittedBytes() + stderr.omittedBytes(),
        stdout.text(),
        stderr.text());
  }

  private static boolean isBehind(OutputCursor cursor, ProcessRow process) {
    return cursor.stdout() < process.end().stdout() || cursor.stderr() < process.end().stderr();
  }

  private final class Reader implements Events {
    private final SandboxRow sandbox;
    private final boolean follow;
    private ProcessRow process;
    private OutputCursor at;
    private boolean finished;

    private Reader(SandboxRow sandbox, ProcessRow process, OutputCursor from, boolean follow) {
      this.sandbox = sandbox;
      this.process = process;
      this.at = from;
      this.follow = follow;
    }

    @Override
    public boolean isFinished() {
      return finished;
    }

    @Override
    public List<OutputEvent> next() {
      if (follow && process.isRunning()) {
        ProcessRow known = process;
        process =
            context
                .hints()
                .await(
                    known.id(),
                    KEEP_ALIVE,
                    () -> store.read(db -> ProcessTable.reread(db, known)),
                    row -> !row.isRunning() || isBehind(at, row));
      }
      if (isBehind(at, process)) {
        return store.read(this::read).stream().map(this::advance).toList();
      }
      if (follow && process.isRunning()) {
        return List.of();
      }
      finished = true;
      return List.of(
          new OutputEvent(
              null,
              null,
              null,
              Results.cursor(at),
              Results.bare(sandbox, process, Results.Remarks.NONE, context.now()),
              null));
    }

    /** Merges a page of each stream, as far as neither can still hold something earlier. */
    private List<ProcessEvent.Output> read(Sql db) {
      List<OutputLog.Chunk> merged = new ArrayList<>();
      long horizon = Long.MAX_VALUE;
      for (OutputStreamName stream : OutputStreamName.values()) {
        long end = process.end().of(stream);
        List<OutputLog.Chunk> chunks =
            OutputLog.read(db, process, stream, at.of(stream), OutputLog.MAX_CHUNK);
        merged.addAll(chunks);
        if (chunks.isEmpty() && at.of(stream) < end) { // All the rest was dropped.
          merged.add(new OutputLog.Chunk(new ProcessEvent.Output(stream, end, new byte[0]), 0));
        } else if (!chunks.isEmpty() && chunks.getLast().output().end() < end) {
          horizon = Math.min(horizon, chunks.getLast().arrival());
        }
      }
      long last = horizon;
      return merged.stream()
          .filter(chunk -> chunk.arrival() <= last)
          .sorted(Comparator.comparingLong(OutputLog.Chunk::arrival))
          .map(OutputLog.Chunk::output)
          .toList();
    }

    private OutputEvent advance(ProcessEvent.Output output) {
      long gap = output.offset() - at.of(output.stream());
      at = at.with(output.stream(), output.end());
      return new OutputEvent(
          output.stream(), output.bytes(), gap == 0 ? null : gap, Results.cursor(at), null, null);
    }
  }
}
