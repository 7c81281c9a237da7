package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.sandbox.CreditTable.Account;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Credits;
import dev.cubby.sdk.CreditsChange;
import dev.cubby.sdk.CreditsList;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows and changes what projects may use, and parks the sandboxes of one that has run out. */
public final class Balances {
  private static final Duration RECOVERY = Duration.ofHours(24);
  private static final double MAX_CREDITS = 1e11;
  private static final int MAX_CAP = 100_000;

  private final Context context;
  private final Store store;
  private final Lifecycle lifecycle;

  Balances(Context context, Lifecycle lifecycle) {
    this.context = context;
    this.store = context.store();
    this.lifecycle = lifecycle;
  }

  /** For work that is accepted now, and wakes its sandbox only later. */
  public static void requireCredits(Sql db, SandboxRow sandbox, Instant now) {
    if (sandbox.status() != SandboxStatus.READY) {
      CreditTable.requireCredits(CreditTable.of(db, sandbox.project(), now), now);
    }
  }

  public CreditsList list(Caller caller) {
    List<Account> accounts =
        store.read(db ->
            caller.may(Scope.OWNER)
                ? CreditTable.all(db, context.now())
                : List.of(CreditTable.of(db, caller.project(), context.now())));
    return new CreditsList(accounts.stream().map(Account::view).toList());
  }

  /** Returns once sandboxes are parked, or have begun to wake, as the change demands. */
  public Credits change(Caller caller, CreditsChange change) {
    caller.require(Scope.OWNER);
    check(change);
    ProjectId project = store.read(db -> find(db, caller, change.project()));
    settle(
        store.read(db ->
            CreditTable.of(
                db, project, context.now()))); // Credits that come too late bring nothing back.
    store.change(db -> record(db, caller, project, change));
    settle(store.read(db -> CreditTable.of(db, project, context.now())));
    revive();
    return store.read(db -> CreditTable.of(db, project, context.now())).view();
  }

  /** Call it about once a second: that is how far a project can overdraw. */
  public void runTimers() {
    store.read(db -> CreditTable.limited(db, context.now())).forEach(this::settle);
    revive();
  }

  private void record(Sql db, Caller caller, ProjectId project, CreditsChange change) {
    Instant now = context.now();
    Admission.lock(db);
    Account had = CreditTable.of(db, project, now);
    Long granted = granted(had, change);
    boolean empty = granted != null && granted <= had.spent();
    Integer cap =
        change.maxActive() == null
            ? had.maxActive()
            : change.maxActive() == 0 ? null : change.maxActive();
    if (had.recoverBy() != null && !empty) {
      // Nobody could act meanwhile, so idleness counts from now.
      db.execute(
          "UPDATE sandboxes SET last_used_at = ? WHERE project_id = ? AND ended_at IS NULL",
          now,
          project);
    }
    CreditTable.put(db, project, granted, empty ? had.recoverBy() : null, cap);
    Credits shown = CreditTable.of(db, project, now).view();
    String detail =
        "Balance %s; cap %s"
            .formatted(
                shown.balance() == null
                    ? "unlimited"
                    : BigDecimal.valueOf(shown.balance()).stripTrailingZeros().toPlainString(),
                Objects.toString(cap, "none"));
    AuditTable.add(db, Deed.of(caller, "credits.change", null, detail).in(project), now);
  }

  /** What a project overdrew before it was stopped is forgiven. */
  private static @Nullable Long granted(Account had, CreditsChange change) {
    if (change.balance() != null) {
      return had.spent() + units(change.balance());
    }
    if (change.add() == null) {
      return Objects.equals(change.unlimited(), true) ? null : had.granted();
    }
    if (had.granted() == null) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The project %s is unlimited, so there is nothing to add to.".formatted(had.name()),
          "To limit it, set its balance.");
    }
    return had.spent()
        + Math.min(
            Math.max(0, had.granted() - had.spent()) + units(change.add()), units(MAX_CREDITS));
  }

  private void settle(Account account) {
    if (account.recoverBy() == null && !account.isEmpty()) {
      return;
    }
    Instant recoverBy =
        account.recoverBy() != null
            ? account.recoverBy()
            : store.write(db -> runOut(db, account.project())).orElse(null);
    if (recoverBy == null) {
      return;
    }
    if (!recoverBy.isAfter(context.now())) {
      store
          .read(db -> SandboxTable.unfinished(db, account.project()))
          .forEach(id ->
              lifecycle.end(
                  id,
                  SandboxStatus.EXPIRED,
                  "Its project had no credits, and got none by %s.".formatted(recoverBy),
                  NewStep.CUBBY));
      return;
    }
    String reason =
        "Its project has no credits. Its files are kept until %s; credits before then bring it back."
            .formatted(recoverBy);
    for (SandboxRow sandbox :
        store.read(db ->
            SandboxTable.where(
                db, "status IN ('READY', 'FROZEN') AND project_id = ?", account.project()))) {
      lifecycle.rest(
          sandbox,
          Rest.PARKED,
          reason,
          NewStep.CUBBY,
          db ->
              db.execute(
                      "UPDATE sandboxes SET starved = (status = 'READY') WHERE id = ? AND "
                          + CreditTable.RUN_OUT,
                      sandbox.id())
                  > 0);
    }
  }

  /** The deadline, unless credits have just come. */
  private Optional<Instant> runOut(Sql db, ProjectId project) {
    Instant now = context.now();
    Admission.lock(db);
    Account account = CreditTable.of(db, project, now);
    if (account.recoverBy() != null || !account.isEmpty()) {
      return Optional.ofNullable(account.recoverBy());
    }
    Instant recoverBy = now.plus(RECOVERY).truncatedTo(ChronoUnit.SECONDS);
    CreditTable.put(db, project, account.granted(), recoverBy, account.maxActive());
    AuditTable.add(
        db,
        new Deed(project, NewStep.CUBBY, null, "credits.run_out", null, "Recover by " + recoverBy),
        now);
    return Optional.of(recoverBy);
  }

  /**
   * Wakes what was running when the credits ran out. One that finds no room waits for its next
   * call.
   */
  private void revive() {
    for (SandboxRow sandbox :
        store.read(db ->
            SandboxTable.where(
                db, "status = 'PARKED' AND starved AND NOT " + CreditTable.RUN_OUT))) {
      try {
        lifecycle.wake(null, sandbox);
      } catch (CubbyException e) {
        if (e.code() != ErrorCode.NO_CAPACITY) {
          throw e;
        }
        store.change(db -> {
          db.execute("UPDATE sandboxes SET starved = FALSE WHERE id = ?", sandbox.id());
          SandboxTable.setReason(
              db, sandbox, "It was parked for lack of credits. The next call that acts wakes it.");
        });
      }
    }
  }

  private static ProjectId find(Sql db, Caller caller, @Nullable String typed) {
    return typed == null
        ? caller.project()
        : ProjectTable.find(db, typed)
            .orElseThrow(() ->
                CubbyException.notFound(
                    "There is no project \"%s\".".formatted(Texts.abbreviate(typed, 70)),
                    "List the projects to see their names."));
  }

  private static void check(CreditsChange change) {
    List<Double> amounts =
        Stream.of(change.balance(), change.add()).filter(Objects::nonNull).toList();
    if (amounts.size() + (Objects.equals(change.unlimited(), true) ? 1 : 0) > 1) {
      throw CubbyException.invalid(
          "balance, add and unlimited contradict each other.", "Pass only one of them.");
    }
    if (!amounts.stream().allMatch(amount -> amount >= 0 && amount <= MAX_CREDITS)) {
      throw CubbyException.invalid(
          "Credits are a number from 0 to %,.0f.".formatted(MAX_CREDITS),
          "To take some away, set the balance.");
    }
    if (change.maxActive() != null && (change.maxActive() < 0 || change.maxActive() > MAX_CAP)) {
      throw CubbyException.invalid(
          "maxActive cannot be %d.".formatted(change.maxActive()),
          "Pass up to %,d, or 0 for no cap.".formatted(MAX_CAP));
    }
  }

  private static long units(double credits) {
    return Math.round(credits * CreditTable.UNITS_PER_CREDIT);
  }
}
