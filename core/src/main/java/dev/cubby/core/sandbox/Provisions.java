package dev.cubby.core.sandbox;

import dev.cubby.core.egress.Fence;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The secrets that one sandbox has, and its own egress rules. Its forks and versions inherit both.
 */
public record Provisions(List<String> secrets, @Nullable EgressRules egress)
    implements Wiring.Fitting {

  public static Provisions of(Sql db, SandboxId sandbox) {
    return new Provisions(SecretTable.injected(db, sandbox), egressOf(db, sandbox).sandbox());
  }

  /** For a new sandbox. */
  @Override
  public void apply(Sql db, SandboxId sandbox) {
    SecretTable.inject(db, sandbox, secrets);
    if (egress != null) {
      putEgress(db, sandbox, egress);
    }
  }

  public static Egress egressOf(Sql db, SandboxId sandbox) {
    return db.select(
            "SELECT p.egress AS project, s.egress AS own FROM sandboxes s JOIN projects p ON p.id ="
                + " project_id WHERE s.id = ?",
            sandbox)
        .first(row -> new Egress(rules(row, "project"), rules(row, "own")))
        .orElse(new Egress(EgressRules.NONE, EgressRules.NONE));
  }

  /** Rules are stored only where there are any. */
  public static EgressRules rules(Row row, String column) {
    return row.textOrNull(column) == null ? EgressRules.OPEN : row.json(column, EgressRules.class);
  }

  /** Those that are new to the sandbox become a step. */
  public static void addSecrets(
      Sql db, Caller caller, SandboxId sandbox, @Nullable List<String> typed, Instant now) {
    List<String> added = new ArrayList<>(SecretTable.require(db, caller.project(), typed));
    added.removeAll(SecretTable.injected(db, sandbox));
    if (!added.isEmpty()) {
      SandboxTable.touch(db, sandbox, now);
      SecretTable.inject(db, sandbox, added);
      StepTable.add(
          db,
          sandbox,
          NewStep.done(NewStep.Kind.SECRET, caller.name(), "Inject " + String.join(", ", added)),
          now);
    }
  }

  /** A change becomes a step. */
  public static void setEgress(
      Sql db, Caller caller, SandboxId sandbox, EgressRules typed, Instant now) {
    EgressRules rules = Fence.check(typed);
    if (!rules.equals(egressOf(db, sandbox).sandbox())) {
      putEgress(db, sandbox, rules);
      StepTable.add(
          db,
          sandbox,
          NewStep.done(NewStep.Kind.EGRESS, caller.name(), Fence.describe(rules)),
          now);
    }
  }

  private static void putEgress(Sql db, SandboxId sandbox, EgressRules rules) {
    db.execute(
        "UPDATE sandboxes SET egress = ? WHERE id = ?",
        rules.equals(EgressRules.OPEN) ? null : Json.MAPPER.writeValueAsString(rules),
        sandbox);
  }
}
