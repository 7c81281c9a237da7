package dev.cubby.core.e2b;

import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.link.Links;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Keys;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.template.Templates;

/** The services of this package. */
public record E2b(
    E2bSandboxes sandboxes,
    Creator creator,
    Timeouts timeouts,
    E2bTokens tokens,
    Accounts accounts,
    Commands commands,
    Traffic traffic,
    Samples samples) {
  /** What they are built on. */
  public record Needs(
      Sandboxes sandboxes,
      Rests rests,
      Checkpoints checkpoints,
      Processes processes,
      Templates templates,
      Keys keys,
      Links links) {}

  public static E2b of(Context context, Needs needs) {
    E2bSandboxes sandboxes = new E2bSandboxes(context, needs.sandboxes());
    Accounts accounts = new Accounts(needs.sandboxes());
    Startups startups = new Startups(context, needs, accounts);
    Timeouts timeouts = new Timeouts(context, needs, sandboxes, startups);
    E2bTokens tokens = new E2bTokens(context, needs, timeouts);
    return new E2b(
        sandboxes,
        new Creator(context, needs, sandboxes, timeouts, startups),
        timeouts,
        tokens,
        accounts,
        new Commands(context, needs.processes().followers(), accounts),
        new Traffic(context, tokens, timeouts),
        new Samples(context, needs.sandboxes()));
  }
}
