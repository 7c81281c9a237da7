package dev.cubby.core.network;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Fence;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;

/** Shows and changes the egress rules of projects and sandboxes. A change holds at once. */
public final class Networks {
  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  public Networks(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  public EgressRules ofProject(Caller caller) {
    return store.read(db ->
        db.select("SELECT egress FROM projects WHERE id = ?", caller.project())
            .one(row -> Provisions.rules(row, "egress")));
  }

  public EgressRules setForProject(Caller caller, EgressRules typed) {
    caller.require(Scope.ADMIN);
    EgressRules rules = Fence.check(typed);
    store.change(db -> {
      db.execute(
          "UPDATE projects SET egress = ? WHERE id = ?",
          Json.MAPPER.writeValueAsString(rules),
          caller.project());
      AuditTable.add(
          db, Deed.of(caller, "project.egress", null, Fence.describe(rules)), context.now());
    });
    return rules;
  }

  public Egress ofSandbox(Caller caller, String reference) {
    SandboxId sandbox = sandboxes.find(caller, reference).id();
    return store.read(db -> Provisions.egressOf(db, sandbox));
  }

  /** It wakes nothing. The project's rules go on holding, whatever these allow. */
  public Egress setForSandbox(Caller caller, String reference, EgressRules rules) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    sandbox.requireUnfinished();
    return store.write(db -> {
      Provisions.setEgress(db, caller, sandbox.id(), rules, context.now());
      return Provisions.egressOf(db, sandbox.id());
    });
  }
}
