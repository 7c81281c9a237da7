package dev.cubby.core.interpreter;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.call.Variables;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs code in contexts, one cell at a time in each. A command stands for each cell, so it is a
 * step with a log and a checkpoint, goes on without its caller, and can be stopped.
 */
public final class Cells {
  private static final int SHOWN_CODE = 20_000;
  private static final String AFRESH =
      "The kernel had ended, as when a sandbox is parked or rewound, so the variables of earlier"
          + " cells are gone.";

  private final Context context;
  private final Sandboxes sandboxes;
  private final Processes processes;
  private final Artifacts artifacts;
  private final Hosts hosts;
  private final CodeContexts contexts;

  /** A cell's events from the first. Closing it leaves the cell running. For one thread. */
  public final class Feed implements AutoCloseable {
    private final Caller caller;
    private final ContextRow of;
    private final ProcessId id;
    private final HostLine line;
    private boolean afresh;

    private Feed(Caller caller, ContextRow of, ProcessId id, HostLine line, boolean afresh) {
      this.caller = caller;
      this.of = of;
      this.id = id;
      this.line = line;
      this.afresh = afresh;
    }

    /** Empty if nothing came in time. Not to be called after the {@link CellEvent.End}. */
    public Optional<CellEvent> next(Duration patience) {
      if (afresh) {
        afresh = false;
        return Optional.of(new CellEvent.Notice(AFRESH));
      }
      return line.next(patience);
    }

    public void interrupt() {
      processes.followers().kill(caller, of.sandbox(), id);
    }

    @Override
    public void close() {
      line.close();
    }
  }

  public Cells(Context context, Sandboxes sandboxes, Processes processes, Artifacts artifacts) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.processes = processes;
    this.artifacts = artifacts;
    this.hosts = new Hosts(context, processes);
    this.contexts = new CodeContexts(context, sandboxes, hosts);
  }

  public CodeContexts contexts() {
    return contexts;
  }

  /** Returns once the cell has ended or the wait is over. */
  public Cell run(Caller caller, String reference, CellRequest request) {
    long deadline = deadline(request.waitSec());
    CodeContexts.Wish wish =
        new CodeContexts.Wish(request.context(), request.language(), null, null);
    String name = CodeContexts.name(wish); // A bad one is refused before the sandbox is woken.
    if (!request.code().isBlank()) {
      return gather(begin(caller, reference, wish, request.code(), Map.of()), deadline);
    }
    ContextRow of = contexts.require(sandboxes.find(caller, reference), name);
    return await(
        caller,
        reference,
        context
            .store()
            .read(db -> ContextTable.latestCell(db, of))
            .orElseThrow(() ->
                CubbyException.invalid(
                    "The code is empty, and there is no earlier cell to wait for.", "Pass code."))
            .value(),
        request.waitSec());
  }

  /** All that a cell has given, once it has ended or the wait is over. */
  public Cell await(Caller caller, String reference, String execId, @Nullable Double waitSec) {
    caller.require(Scope.WRITE); // It keeps pictures as artifacts.
    long deadline = deadline(waitSec);
    ProcessId id = new ProcessId(execId.strip());
    SandboxRow sandbox = sandboxes.thawed(caller, sandboxes.find(caller, reference));
    ContextRow of =
        context
            .store()
            .read(db -> ContextTable.ofCell(db, sandbox.id(), id))
            .orElseThrow(() -> forgotten(id));
    HostLine line =
        Running.of(context, sandbox)
            .flatMap(running -> hosts.call(running, of, Map.of("op", "follow", "cell", id)))
            .orElseThrow(() -> forgotten(id));
    return gather(open(new Feed(caller, of, id, line, false), () -> {}), deadline);
  }

  /** Makes the context if it is new. {@code env} holds for this cell only. */
  public Feed begin(
      Caller caller,
      String reference,
      CodeContexts.Wish wish,
      String code,
      Map<String, String> env) {
    Running sandbox = sandboxes.use(caller, reference);
    ProcessId id = ProcessId.random();
    Map<String, Object> submit =
        Map.of(
            "op",
            "submit",
            "cell",
            id,
            "code",
            code.replaceFirst("^\uFEFF", ""),
            "env",
            Variables.check(env));
    ContextRow of = contexts.findOrAdd(sandbox.row(), wish);
    Optional<HostLine> running = hosts.call(sandbox, of, submit);
    HostLine line =
        running.orElseGet(() -> {
          contexts.start(caller, sandbox, of);
          return hosts
              .call(sandbox, of, submit)
              .orElseThrow(() ->
                  new CubbyException(
                      ErrorCode.CONFLICT,
                      "The kernel ended as soon as it had started.",
                      "Read its log on the sandbox's timeline."));
        });
    return open(
        new Feed(caller, of, id, line, running.isEmpty() && of.hasState()),
        () -> {
          processes
              .followers()
              .launch(
                  caller,
                  of.sandbox(),
                  id,
                  Hosts.standIn(of, id),
                  Texts.abbreviate(
                      context.vault().mask(caller.project()).apply(code.strip().replace("\0", "")),
                      SHOWN_CODE));
          context.store().change(db -> ContextTable.addCell(db, of, id));
        });
  }

  private static Feed open(Feed feed, Runnable then) {
    try {
      if (!feed.line.knowsCell()) {
        throw forgotten(feed.id);
      }
      then.run();
      return feed;
    } catch (RuntimeException e) {
      feed.close();
      throw e;
    }
  }

  private Cell gather(Feed feed, long deadline) {
    SandboxRow sandbox = sandboxes.find(feed.caller, feed.of.sandbox().value());
    Gathering gathering =
        new Gathering(
            context.vault().mask(sandbox.project()),
            (name, type, bytes) ->
                artifacts.keep(
                    feed.caller, sandbox, feed.id + "-" + name, type, out -> out.write(bytes)));
    try (feed) {
      gathering.takeUntil(feed, deadline);
    }
    ExecResult command =
        processes.await(
            feed.caller,
            sandbox.id().value(),
            feed.id.value(),
            gathering.hasEnded() ? 2.0 : 0.0,
            0);
    return gathering.result(
        feed.of.shown(), command, DashboardUrls.sandbox(context.settings(), sandbox.id()));
  }

  private long deadline(@Nullable Double waitSec) {
    return System.nanoTime() + Times.wait(context.settings(), waitSec).toNanos();
  }

  private static CubbyException forgotten(ProcessId id) {
    return CubbyException.notFound(
        "The cell %s is not known. A context keeps its last 20, until its kernel ends."
            .formatted(id),
        "Read what it printed in the log of that command.");
  }
}
