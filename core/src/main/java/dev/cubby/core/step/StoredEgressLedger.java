package dev.cubby.core.step;

import dev.cubby.core.egress.EgressLedger;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Step;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Keeps the gateway's names in the store, and puts each contact on the step that made it. */
public final class StoredEgressLedger implements EgressLedger {
  private final Store store;

  public StoredEgressLedger(Store store) {
    this.store = store;
  }

  @Override
  public Optional<SandboxId> identify(String token) {
    return store.read(db ->
        db.select("SELECT id FROM sandboxes WHERE guest_token_hash = ?", Secrets.hash(token))
            .first(Row::asText)
            .map(SandboxId::new));
  }

  @Override
  public OptionalInt numberFor(SandboxId sandbox, String name) {
    return store
        .read(db -> number(db, sandbox, name))
        .or(() -> store.write(db -> assign(db, sandbox, name)))
        .map(OptionalInt::of)
        .orElseGet(OptionalInt::empty);
  }

  @Override
  public Optional<String> nameOf(SandboxId sandbox, int number) {
    return store.read(db ->
        db.select(
                "SELECT name FROM egress_names WHERE sandbox_id = ? AND number = ?",
                sandbox,
                number)
            .first(Row::asText));
  }

  @Override
  public void contacted(SandboxId sandbox, @Nullable ProcessId process, Step.Host host) {
    store
        .read(db ->
            StepTable.responsible(db, sandbox, process)
                .filter(step -> StepTable.lacks(db, step, host)))
        .ifPresent(step -> store.change(db -> StepTable.addHost(db, step, host)));
  }

  private static Optional<Integer> assign(Sql db, SandboxId sandbox, String name) {
    db.execute("UPDATE sandboxes SET steps = steps WHERE id = ?", sandbox); // Locks the row.
    int next =
        db.select(
                "SELECT COALESCE(MAX(number) + 1, 0) FROM egress_names WHERE sandbox_id = ?",
                sandbox)
            .one(Row::asInteger);
    if (next < MAX_NAMES) {
      db.execute(
          "INSERT INTO egress_names VALUES (?, ?, ?) ON CONFLICT DO NOTHING", sandbox, next, name);
    }
    return number(db, sandbox, name);
  }

  private static Optional<Integer> number(Sql db, SandboxId sandbox, String name) {
    return db.select(
            "SELECT number FROM egress_names WHERE sandbox_id = ? AND name = ?", sandbox, name)
        .first(Row::asInteger);
  }
}
