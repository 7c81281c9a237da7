package dev.cubby.core.log;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Ingested;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the logs. Each sandbox's entries are bounded in rate and in all. */
public final class Journal {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
  private static final int MAX_BATCH = 1000;

  /** Stacks of one shelf that may wait for their source maps; more stay as they came. */
  private static final int MAX_UNRESOLVED = 100;

  private static final Duration RESOLVING_WAIT = Duration.ofSeconds(4);

  /** The server that was to resolve an older stack has died. */
  private static final Duration GIVEN_UP = Duration.ofMinutes(1);

  private final Context context;
  private final StackResolver resolver;
  private final Rates rates;
  private final Set<Transcript> transcripts = ConcurrentHashMap.newKeySet();
  private final Map<String, Backlog> backlogs = new HashMap<>();

  /** One shelf's stacks, resolved in turn. */
  private record Backlog(int size, CompletableFuture<Void> last) {}

  public Journal(Context context, StackResolver resolver) {
    this.context = context;
    this.resolver = resolver;
    this.rates = new Rates(context.settings().get(Settings.LOGS_RATE), context.clock());
  }

  /** Stores what the rate allows, and returns how many that is. */
  public int add(Origin origin, List<Draft> drafts) {
    List<Draft> admitted = drafts.isEmpty() ? drafts : rates.admit(origin, drafts);
    if (!admitted.isEmpty()) {
      store(origin, admitted);
    }
    return admitted.size();
  }

  /**
   * Any key but one that only reads may add entries. A page shows its key to every visitor, so that
   * one must do no more.
   */
  public Ingested ingest(Caller caller, boolean fromPage, LogBatch batch) {
    if (caller.scope() != Scope.INGEST) {
      if (fromPage) {
        throw new CubbyException(
            ErrorCode.FORBIDDEN,
            "A page may add entries only with a key that can do nothing else.",
            "Make one with: cubby key create NAME --scope ingest");
      }
      caller.require(Scope.WRITE);
    }
    SandboxId sandbox = sandboxOf(caller, batch.sandboxId());
    Origin origin =
        new Origin(
            caller.project(),
            sandbox,
            LogEntry.Source.INGEST,
            Texts.label("service", batch.service(), 63),
            null);
    int accepted = add(origin, drafts(batch.entries()));
    return new Ingested(accepted, batch.entries().size() - accepted);
  }

  /** Null if the call names none, and so is about the whole project. */
  @Nullable SandboxId sandboxOf(Caller caller, @Nullable String reference) {
    return reference == null
        ? null
        : context.store().read(db -> SandboxTable.require(db, caller.project(), reference)).id();
  }

  /** Throws {@code TOO_LARGE} for more than one batch may hold. */
  public static List<Draft> drafts(List<LogBatch.Item> items) {
    if (items.size() > MAX_BATCH) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "That is more than %,d entries.".formatted(MAX_BATCH),
          "Send them in several calls.");
    }
    return items.stream().map(Draft::of).toList();
  }

  /** Close it when the command's output ends. */
  public Transcript transcribe(Origin origin) {
    Transcript transcript = new Transcript(this, rates, origin);
    transcripts.add(transcript);
    return transcript;
  }

  /** Stores the lines that nothing has followed. Call it several times a second. */
  public void flush() {
    transcripts.forEach(Transcript::flushIfQuiet);
  }

  /** Says in the logs what their rate has left out. */
  public void reportLosses() {
    for (Rates.Loss loss : rates.takeLosses()) {
      String message =
          "Cubby left out %,d entries that came faster than logs.rate allows."
              .formatted(loss.count());
      store(loss.origin(), List.of(new Draft(LogEntry.Level.WARN, message, null, null)));
    }
  }

  /** Forgets the entries of no sandbox that are older than the owner keeps history. */
  public void collect() {
    Instant limit = context.now().minus(context.settings().get(Settings.HISTORY));
    context.store().change(db -> LogTable.forgetLoose(db, limit));
  }

  /** Gives the stacks that a reader is about to see a bounded time to be resolved. */
  boolean awaitResolved(LogTable.Filter filter) {
    Supplier<Boolean> pending =
        () ->
            context
                .store()
                .read(db -> LogTable.isResolving(db, filter, context.now().minus(GIVEN_UP)));
    if (!pending.get()) {
      return false;
    }
    context.hints().await(filter.project(), RESOLVING_WAIT, pending, still -> !still);
    return true;
  }

  /** Stores the lines that are held back, for a reader who has just seen them written. */
  void catchUp(LogTable.Filter filter) {
    List<Transcript> unfinished = new ArrayList<>();
    for (Transcript each : transcripts) {
      if (filter.covers(each.origin()) && !each.flushForReader()) {
        unfinished.add(each);
      }
    }
    if (!unfinished.isEmpty()) {
      LockSupport.parkNanos(Transcript.HOLD.toNanos());
      unfinished.forEach(Transcript::flushIfQuiet);
    }
  }

  void forget(Transcript transcript) {
    transcripts.remove(transcript);
  }

  private void store(Origin origin, List<Draft> unmasked) {
    Mask mask = context.vault().mask(origin.project());
    List<Draft> drafts = unmasked.stream().map(draft -> draft.masked(mask)).toList();
    long keep = context.settings().get(Settings.LOGS_BYTES);
    long number =
        context.store().write(db -> LogTable.append(db, origin, drafts, context.now(), keep));
    for (Draft draft : drafts) {
      long own = number++;
      if (LogTable.needsResolving(origin, draft)
          && !resolveLater(origin, own, draft, requireNonNull(draft.stack()))) {
        context.store().change(db -> LogTable.markResolved(db, origin, own));
      }
    }
    context.hints().changed(origin.project());
  }

  /** False if too many wait already. */
  private boolean resolveLater(Origin origin, long number, Draft draft, String stack) {
    synchronized (backlogs) {
      Backlog backlog =
          backlogs.getOrDefault(
              origin.shelf(), new Backlog(0, CompletableFuture.completedFuture(null)));
      if (backlog.size() == MAX_UNRESOLVED) {
        return false;
      }
      backlogs.put(
          origin.shelf(),
          new Backlog(
              backlog.size() + 1,
              backlog
                  .last()
                  .thenRunAsync(
                      () -> resolve(origin, number, draft, stack), context.background())));
      return true;
    }
  }

  private Optional<Draft> translated(Origin origin, Draft draft, String stack) {
    try {
      return Optional.of(resolver.resolve(origin, draft.url(), stack))
          .filter(resolved -> !resolved.equals(stack))
          .map(resolved ->
              new Draft(draft.level(), draft.message(), resolved, draft.url())
                  .masked(context.vault().mask(origin.project())));
    } catch (RuntimeException e) {
      LOG.debug("A stack stays as it came", e);
      return Optional.empty();
    }
  }

  private void resolve(Origin origin, long number, Draft draft, String stack) {
    try {
      Optional<Draft> better = translated(origin, draft, stack);
      context
          .store()
          .change(db -> {
            better.ifPresent(found -> LogTable.setStack(db, origin, number, found));
            LogTable.markResolved(db, origin, number);
          });
      context.hints().changed(origin.project());
    } catch (RuntimeException e) {
      LOG.debug("A stack could not be stored", e);
    } finally {
      synchronized (backlogs) {
        backlogs.computeIfPresent(
            origin.shelf(),
            (_, left) -> left.size() == 1 ? null : new Backlog(left.size() - 1, left.last()));
      }
    }
  }
}
