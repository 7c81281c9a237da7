package dev.cubby.core.e2b;

import dev.cubby.core.call.Context;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.template.Blueprint;
import dev.cubby.core.template.StartCommands;
import java.time.Duration;

/**
 * Runs a template's start command, and waits for its ready command. E2B does that once and keeps
 * the memory; here it is done whenever a sandbox has a new set of processes.
 */
final class Startups {
  /** A little over the limit of a ready command. */
  static final Duration LONGEST = Duration.ofSeconds(45);

  private final Context context;
  private final Sandboxes sandboxes;
  private final Processes processes;
  private final Accounts accounts;

  Startups(Context context, E2b.Needs needs, Accounts accounts) {
    this.context = context;
    this.sandboxes = needs.sandboxes();
    this.processes = needs.processes();
    this.accounts = accounts;
  }

  /** Only the call that runs it hears of its failure, so the sandbox's files stay within reach. */
  void ensure(Caller caller, E2bSandbox sandbox) {
    Blueprint.Startup startup = sandbox.blueprint().startup();
    if (startup == null || !isOwed(sandbox)) {
      return;
    }
    var _ = sandboxes.use(caller, sandbox.reference());
    if (!context
        .store()
        .write(db -> E2bTable.claimStartup(db, sandbox.id(), context.now().plus(LONGEST)))) {
      context.hints().await(sandbox.row().id(), LONGEST, () -> isOwed(sandbox), owed -> !owed);
      return;
    }
    try {
      Account account = accounts.find(new Access(caller, sandbox), null);
      new StartCommands(
              processes,
              caller,
              sandbox.row().id(),
              request -> request.user(account.name()).cwd(account.directory()))
          .run(startup.command(), startup.readyCommand());
    } finally {
      context.store().settle(db -> E2bTable.endStartup(db, sandbox.id()));
      context.hints().changed(sandbox.row().id());
    }
  }

  private boolean isOwed(E2bSandbox sandbox) {
    return context.store().read(db -> E2bTable.owesStartup(db, sandbox.id(), context.now()));
  }
}
