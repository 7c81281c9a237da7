package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class RestsTest extends CoreFixture {
  private Sandbox sandbox;
  private SandboxId id;

  @BeforeEach
  void startSandbox() {
    sandbox = start(StartRequest.builder());
    id = new SandboxId(sandbox.id());
  }

  @Test
  void anIdleSandboxIsFrozenThenParkedAndLookingChangesNothing() {
    write(sandbox, "work");
    assertThat(after(Duration.ofMinutes(9))).isEqualTo(SandboxStatus.READY);
    assertThat(after(Duration.ofMinutes(1))).isEqualTo(SandboxStatus.FROZEN);
    assertThat(machine.frozen()).containsExactly(id);
    assertThat(after(Duration.ofHours(23))).isEqualTo(SandboxStatus.FROZEN);
    assertThat(after(Duration.ofHours(1))).isEqualTo(SandboxStatus.PARKED);
    assertThat(machine.running()).isEmpty();

    assertThat(sandboxes.use(owner, sandbox.id()).notice()).contains("processes were lost");
    assertThat(files(sandbox)).isEqualTo("work");
  }

  @Test
  void aBackgroundCommandHoldsOffFreezingForAnHourAndThenWhileItUsesCpu() {
    addProcess(true);
    assertThat(after(Duration.ofMinutes(59))).isEqualTo(SandboxStatus.READY);
    for (int round = 0; round < 6; round++) {
      machine.cpuMillis.addAndGet(60_000);
      assertThat(after(Duration.ofMinutes(10))).isEqualTo(SandboxStatus.READY);
    }

    after(Duration.ofMinutes(10));
    after(Duration.ofMinutes(10));
    assertThat(after(Duration.ofMinutes(1))).isEqualTo(SandboxStatus.FROZEN);
  }

  @Test
  void aForegroundCommandHoldsOffFreezingForAsLongAsItRuns() {
    addProcess(false);
    assertThat(after(Duration.ofDays(3))).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void trafficWakesAndPreventsFreezingButRenewsNoDeadline() {
    sandboxes.renew(owner, sandbox.id(), new RenewRequest(null, null, 1800L));
    core.rests().park(owner, sandbox.id());
    pass(Duration.ofMinutes(15));

    assertThat(core.rests().wakeForTraffic(id)).isPresent();
    assertThat(after(Duration.ofMinutes(9))).isEqualTo(SandboxStatus.READY);
    core.rests().noteTraffic(id);
    assertThat(after(Duration.ofMinutes(5))).isEqualTo(SandboxStatus.READY);

    pass(Duration.ofMinutes(1));
    awaitStatus(sandbox, SandboxStatus.EXPIRED);
  }

  @Test
  void aCallThatSawTheSandboxReadyJustBeforeItFrozeWakesIt() {
    assertThat(after(Duration.ofMinutes(10))).isEqualTo(SandboxStatus.FROZEN);

    store.change(db -> SandboxTable.touch(db, id, owner, now()));

    assertThat(after(Duration.ZERO)).isEqualTo(SandboxStatus.READY);
    assertThat(machine.frozen()).isEmpty();
  }

  @Test
  void theReconcilerFinishesAFreezeOrWakeThatACrashCutShort() {
    machine.frozen.add(id);
    reconcile();
    assertThat(machine.frozen()).isEmpty();

    core.rests().freeze(owner, sandbox.id());
    machine.frozen.clear();
    reconcile();
    assertThat(machine.frozen()).containsExactly(id);

    machine.running.clear();
    reconcile();
    assertThat(status(sandbox).status()).isEqualTo(SandboxStatus.PARKED);
  }

  private SandboxStatus after(Duration time) {
    pass(time);
    core.rests().runTimers();
    return status(sandbox).status();
  }

  private void addProcess(boolean background) {
    store.change(db ->
        db.execute(
            """
            INSERT INTO processes (id, sandbox_id, step_id, ordinal, command, background, status, started_at)
            VALUES (?, ?, ?, 1, 'work', ?, 'RUNNING', ?)
            """,
            ProcessId.random(),
            id,
            StepId.random(),
            background,
            now()));
  }
}
