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
    core.archiver.recover();
    core.exposedPorts.converge();
    core.toolchains.recover();
    core.templateBuilds.recover();
    core.pages.recover();
    turns.recover();
    core.exports.abandon(context.holder());
    core.uploads.abandon(context.holder());
    context.store().change(db -> StepTable.failAbandoned(db, context.holder()));
  }

  private void watch() {
    duties.every(Duration.ofSeconds(10), core.reconciler::renewLease);
    duties.every(Duration.ofMillis(500), core.reconciler::runTimers);
    duties.every(Duration.ofMillis(500), core.rests::runTimers);
    duties.every(Duration.ofMillis(500), core.exposedPorts::converge);
    duties.every(Duration.ofMillis(250), core.services::reportActivity);
    duties.every(Duration.ofMillis(500), core.previews::sweep);
    duties.every(Duration.ofMillis(500), core.e2b.timeouts()::runTimers);
    duties.every(Samples.EVERY, core.e2b.samples()::take);
    duties.every(Duration.ofMillis(200), core.journal::flush);
    duties.every(Duration.ofSeconds(1), core.journal::reportLosses);
    duties.every(Duration.ofSeconds(1), core.services::collect);
    duties.always(core.services.supervisor()::run);
    duties.repeat(
        () -> {
          core.reconciler.reconcile();
          reconciled = true;
        },
        _ -> Duration.ofMillis(reconciled ? 2000 : 100));
    duties.every(Duration.ofSeconds(2), () -> core.processes.resume(core.builds::harnessOf));
    duties.every(Duration.ofSeconds(2), core.executions::resume);
    duties.every(
        Duration.ofSeconds(1),
        () -> {
          if (reconciled) { // Until then, time in which the machine was down would count.
            core.balances().runTimers();
          }
        });
    duties.every(Duration.ofSeconds(1), core.processes.attachments()::sweep);
    duties.every(Duration.ofSeconds(1), core.cdp::sweep);
    duties.every(Duration.ofSeconds(1), core.liveScreens::sweep);
    duties.every(Duration.ofSeconds(1), core.handovers.webhooks()::sendDue);
    duties.every(Duration.ofSeconds(2), core.handovers.reviews()::runTimers);
    duties.every(Duration.ofSeconds(2), core.handovers.takeovers()::runTimers);
    duties.every(Duration.ofSeconds(5), core.projectSwitch::resume);
    duties.every(context.settings().get(Settings.DISK_POLL), core.quota::poll);
    duties.always(new Checkpointer(context, core.machine, core.keeper)::run);
    duties.always(new Comparer(context, core.machine, core.keeper, core.collector)::run);
  }

  private void collect() {
    Duration collection = context.settings().get(Settings.COLLECT_EVERY);
    duties.every(collection, core.reconciler::forgetHistory);
    duties.every(collection, core.exports::collect);
    duties.every(collection, core.uploads::collect);
    duties.every(collection, core.watches::sweep);
    duties.every(collection, core.imageCollector::collect);
    duties.every(collection, core.collector::collect);
    duties.every(collection, core.archiver::collect);
    duties.every(collection, core.builds.cache()::collect);
    duties.every(collection, core.toolchains::collect);
    duties.every(collection, core.templateBuilds::collect);
    duties.every(collection, core.journal::collect);
    duties.every(collection, turns::collect);
    duties.every(collection, core.e2b.samples()::collect);
    duties.every(collection, core.conversations()::collect);
    duties.every(collection, core.handovers.reviews()::collect);
    duties.every(collection, core.people.signIns()::collect);
    duties.every(collection, core.oauth.grants()::collect);
    duties.every(collection, core.audit()::collect);
    duties.every(collection, () -> context.store().change(SecretTable::collect));
  }
}
