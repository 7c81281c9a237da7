package dev.cubby.core.file;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.PathChange;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The watches on folders that this server holds. Each is a process in its sandbox and a connection
 * to it, and ends with either. Waiting for a change is no activity; polling for one is.
 */
public final class Watches {
  private static final int MAX_PER_SANDBOX = 32;
  private static final int MAX = 4096;
  private static final Duration UNPOLLED = Duration.ofHours(1);

  private final Context context;
  private final Sandboxes sandboxes;
  private final Map<SandboxId, Integer> counts = new HashMap<>();
  private final Map<String, Counted> polled = new ConcurrentHashMap<>();
  private final WatchErrands errands;
  private int total;

  private final class Counted implements FolderWatch {
    final SandboxId sandbox;
    private final FolderWatch watch;
    private final AtomicBoolean closed = new AtomicBoolean();
    volatile Instant polledAt = context.now();

    Counted(SandboxId sandbox, FolderWatch watch) {
      this.sandbox = sandbox;
      this.watch = watch;
    }

    @Override
    public PathChange next() {
      return watch.next();
    }

    @Override
    public synchronized List<PathChange> drain() {
      polledAt = context.now();
      return watch.drain();
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        watch.close();
        release(sandbox);
      }
    }
  }

  public Watches(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.errands = new WatchErrands(context);
  }

  /** A watch that the caller follows and closes. */
  public FolderWatch open(UserFiles files, String folder, FolderWatch.Options options) {
    return counted(files, folder, options);
  }

  /** Begins a watch that is polled, and returns its id, which ends in this server's name. */
  public String create(UserFiles files, String folder, FolderWatch.Options options) {
    String id = Ids.randomText(20) + "." + context.holder();
    polled.put(id, counted(files, folder, options));
    return id;
  }

  /** The changes since the last poll. A watch that has failed says why once, and is then gone. */
  public List<PathChange> poll(Caller caller, String sandbox, String id) {
    SandboxId found = sandboxes.use(caller, sandbox).row().id();
    context.store().change(db -> SandboxTable.touch(db, found, caller, context.now()));
    return route(new WatchErrands.Errand(found, id, false));
  }

  public void remove(Caller caller, String sandbox, String id) {
    var _ = route(new WatchErrands.Errand(sandboxes.use(caller, sandbox).row().id(), id, true));
  }

  /** Waits a while for calls that reached other servers, and begins them. For one thread. */
  public void serveOthers() {
    errands.serve(this::run);
  }

  /** Ends the polled watches that nobody asks about, and those of ended sandboxes. */
  public void sweep() {
    Instant oldest = context.now().minus(UNPOLLED);
    polled.forEach((id, watch) -> {
      if (watch.polledAt.isBefore(oldest) || hasEnded(watch.sandbox)) {
        end(id);
      }
    });
  }

  private boolean hasEnded(SandboxId sandbox) {
    return context
        .store()
        .read(db -> SandboxTable.find(db, sandbox))
        .map(row -> row.status().isFinal())
        .orElse(true);
  }

  private List<PathChange> route(WatchErrands.Errand errand) {
    String server = errand.watch().substring(errand.watch().indexOf('.') + 1);
    return server.equals(context.holder()) || server.contains("\0")
        ? run(errand)
        : errands.send(server, errand).orElseThrow(Watches::unknown);
  }

  private List<PathChange> run(WatchErrands.Errand errand) {
    Counted watch = polled.get(errand.watch());
    if (watch == null || !watch.sandbox.equals(errand.sandbox())) {
      throw unknown();
    }
    if (errand.ending()) {
      end(errand.watch());
      return List.of();
    }
    try {
      return watch.drain();
    } catch (CubbyException e) {
      end(errand.watch());
      throw e;
    }
  }

  private static CubbyException unknown() {
    return CubbyException.notFound(
        "The sandbox has no such watch. One ends when Cubby restarts, or after %s with no poll."
            .formatted(Times.describe(UNPOLLED)),
        "Watch the folder again.");
  }

  private void end(String id) {
    Counted watch = polled.remove(id);
    if (watch != null) {
      watch.close();
    }
  }

  private Counted counted(UserFiles files, String folder, FolderWatch.Options options) {
    admit(files.sandbox());
    try {
      return new Counted(files.sandbox(), files.watch(folder, options));
    } catch (RuntimeException e) {
      release(files.sandbox());
      throw e;
    }
  }

  private synchronized void admit(SandboxId sandbox) {
    if (total == MAX || counts.getOrDefault(sandbox, 0) == MAX_PER_SANDBOX) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "A sandbox takes %d watches at a time, and the server %,d."
              .formatted(MAX_PER_SANDBOX, MAX),
          "Stop one, or watch a folder above them recursively.");
    }
    total++;
    counts.merge(sandbox, 1, Integer::sum);
  }

  private synchronized void release(SandboxId sandbox) {
    total--;
    counts.computeIfPresent(sandbox, (_, count) -> count == 1 ? null : count - 1);
  }
}
