package dev.cubby.core;

import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpointer;
import dev.cubby.core.checkpoint.Comparer;
import dev.cubby.core.e2b.Samples;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.vault.SecretTable;
import java.time.Duration;

/** What one server does unasked, and how often. */
final class Upkeep {
  private final Core core;
  private final Context context;
  private final Duties duties;
  private final Turns turns;
  private volatile boolean reconciled;

  Upkeep(Core core, Context context, Duties duties) {
    this.core = core;
    this.context = context;
    this.duties = duties;
    this.turns = new Turns(context);
  }

  void start() {
    recover();
    watch();
    collect();
  }

  /** Whether the store has been compared with the machine since the start. */
  boolean hasTakenStock() {
    return reconciled;
  }

  /** Closes what this server left open when it last ended. */
  private void recover() {
    core.reconciler.renewLease();
    core.imageCollector.recover();
    core.collector.recover();
    core.archiver().recover();
    core.exposedPorts().converge();
    core.toolchains().recover();
    core.templateBuilds().recover();
    core.pages().recover();
    turns.recover();
    core.exports().abandon(context.holder());
    core.uploads().abandon(context.holder());
    context.store().change(db -> StepTable.failAbandoned(db, context.holder()));
  }

  private void watch() {
    duties.every(Duration.ofSeconds(5), core.reconciler::renewLease);
    duties.every(Duration.ofMillis(500), core.reconciler::runTimers);
    duties.every(Duration.ofMillis(500), core.rests()::runTimers);
    duties.every(Duration.ofMillis(500), core.exposedPorts()::converge);
    duties.every(Duration.ofMillis(250), core.services()::reportActivity);
    duties.every(Duration.ofMillis(500), core.previews()::sweep);
    duties.every(Duration.ofMillis(500), core.e2b().timeouts()::runTimers);
    duties.every(Samples.EVERY, core.e2b().samples()::take);
    duties.every(Duration.ofMillis(200), core.journal()::flush);
    duties.every(Duration.ofSeconds(1), core.journal()::reportLosses);
    duties.every(Duration.ofSeconds(1), core.services()::collect);
    duties.always(core.services().supervisor()::run);
    duties.always(core.watches()::serveOthers);
    duties.repeat(
        () -> {
          core.reconciler.reconcile();
          reconciled = true;
        },
        _ -> Duration.ofMillis(reconciled ? 2000 : 100));
    duties.every(
        Duration.ofSeconds(2), inTouch(() -> core.processes().resume(core.builds()::harnessOf)));
    duties.every(Duration.ofSeconds(2), core.executions()::resume);
    once(Duration.ofSeconds(2), core.reconciler::removeStrays);
    once(
        Duration.ofSeconds(1),
        () -> {
          if (reconciled) { // Until then, time in which the machine was down would count.
            core.balances().runTimers();
          }
        });
    duties.every(Duration.ofSeconds(1), core.processes().attachments()::sweep);
    duties.every(Duration.ofSeconds(1), core.cdp()::sweep);
    duties.every(Duration.ofSeconds(1), core.liveScreens()::sweep);
    once(Duration.ofSeconds(1), core.handovers().webhooks()::sendDue);
    once(Duration.ofSeconds(2), core.handovers().reviews()::runTimers);
    once(Duration.ofSeconds(2), core.handovers().takeovers()::runTimers);
    once(Duration.ofSeconds(5), core.projectSwitch()::resume);
    duties.every(context.settings().get(Settings.DISK_POLL), core.quota::poll);
    duties.always(new Checkpointer(context, core.machine, core.keeper)::run);
    duties.always(new Comparer(context, core.machine, core.keeper, core.collector)::run);
  }

  private void collect() {
    Duration collection = context.settings().get(Settings.COLLECT_EVERY);
    once(collection, core.reconciler::forgetHistory);
    once(collection, core.exports()::collect);
    once(collection, core.uploads()::collect);
    duties.every(collection, core.watches()::sweep);
    once(collection, core.imageCollector::collect);
    once(collection, core.collector::collect);
    once(collection, core.archiver()::collect);
    once(collection, core.builds().cache()::collect);
    once(collection, core.toolchains()::collect);
    once(collection, core.templateBuilds()::collect);
    once(collection, core.journal()::collect);
    once(collection, turns::collect);
    once(collection, core.e2b().samples()::collect);
    once(collection, core.conversations()::collect);
    once(collection, core.handovers().reviews()::collect);
    once(collection, core.people().signIns()::collect);
    once(collection, core.oauth().grants()::collect);
    once(collection, core.audit()::collect);
    once(collection, () -> context.store().change(SecretTable::collect));
  }

  private void once(Duration pause, Runnable duty) {
    duties.once(context.store().locks(), pause, inTouch(duty));
  }

  /** For a duty that may take another server for dead. */
  private Runnable inTouch(Runnable duty) {
    return () -> {
      if (core.reconciler.isInTouch()) {
        duty.run();
      }
    };
  }
}
