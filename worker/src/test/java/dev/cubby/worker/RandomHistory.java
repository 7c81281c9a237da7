package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Snapshots.Outcome;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.backup.LocalBackups;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** Takes sandboxes through random steps, rewinds, forks and imports, and checks after each. */
final class RandomHistory {
  /** The snapshot is null for an empty disk. */
  private record Moment(SnapshotId snapshot, RecordedTree tree) {}

  private record Sandbox(SandboxSpec spec, Shell shell, Moment last) {}

  private static final int MAX_SANDBOXES = 3;

  private final Machine machine;
  private final LocalBackups backups;
  private final Supplier<SandboxSpec> newSpec;
  private final Random random;
  private final List<Moment> moments = new ArrayList<>();
  private final List<Sandbox> sandboxes = new ArrayList<>();
  private final Moment beginning;

  RandomHistory(Machine machine, LocalBackups backups, Supplier<SandboxSpec> newSpec, long seed) {
    this.machine = machine;
    this.backups = backups;
    this.newSpec = newSpec;
    this.random = new Random(seed);
    SandboxSpec spec = newSpec.get();
    Shell shell = new Shell(machine.runtime().start(spec));
    beginning = new Moment(null, RecordedTree.of(shell));
    sandboxes.add(new Sandbox(spec, shell, beginning));
  }

  void run(int rounds) throws IOException {
    for (int round = 0; round < rounds; round++) {
      step();
      step();
      assertChanges(anyMoment(), anyMoment());
      assertChanges(beginning, anyMoment());
      assertChanges(moments.getLast(), throughBackup(anyMoment(), moments.getLast()));
      switch (round % 3) {
        case 0 -> fork(anyMoment());
        case 1 -> rewind();
        default -> fork(exportAndImport(moments.getLast()));
      }
    }
  }

  private void step() {
    Sandbox sandbox = sandboxes.remove(random.nextInt(sandboxes.size()));
    int operations = random.nextBoolean() ? 1 : random.nextInt(5, 30);
    RecordedTree tree =
        RecordedTree.afterRandomOperations(sandbox.shell(), random.nextLong(), operations);
    Moment before = sandbox.last();
    Moment after = new Moment(SnapshotId.random(), tree);
    Outcome outcome =
        machine.snapshots().checkpoint(after.snapshot(), sandbox.spec().disk(), before.snapshot());
    if (outcome == Outcome.UNCHANGED) {
      assertSame(tree, before.tree());
    }
    if (outcome != Outcome.TAKEN) {
      machine.snapshots().take(after.snapshot(), sandbox.spec().disk(), before.snapshot());
    }
    assertChanges(before, after);
    moments.add(after);
    sandboxes.add(new Sandbox(sandbox.spec(), sandbox.shell(), after));
  }

  private void rewind() {
    SandboxSpec old = sandboxes.remove(random.nextInt(sandboxes.size())).spec();
    machine.runtime().stop(old.id());
    machine.disks().delete(old.disk());
    start(
        anyMoment(),
        new SandboxSpec(
            old.id(),
            old.epoch() + 1,
            newSpec.get().disk(),
            old.image(),
            old.limits(),
            Isolation.CONTAINER));
  }

  private void fork(Moment moment) {
    if (sandboxes.size() == MAX_SANDBOXES) {
      Sandbox oldest = sandboxes.removeFirst();
      assertSame(RecordedTree.of(oldest.shell()), oldest.last().tree());
      machine.runtime().stop(oldest.spec().id());
    }
    start(moment, newSpec.get());
  }

  private void start(Moment moment, SandboxSpec spec) {
    machine.snapshots().restore(moment.snapshot(), spec.disk());
    Shell shell = new Shell(machine.runtime().start(spec));
    assertSame(RecordedTree.of(shell), moment.tree());
    sandboxes.add(new Sandbox(spec, shell, moment));
  }

  private Moment exportAndImport(Moment original) throws IOException {
    byte[] layer = export(original);
    Moment copy = new Moment(SnapshotId.random(), original.tree());
    machine
        .contents()
        .importLayer(
            copy.snapshot(), newSpec.get().image(), 1 << 30, new ByteArrayInputStream(layer));
    assertChanges(original, copy);
    assertThat(export(copy)).as("the layer of an imported snapshot").isEqualTo(layer);
    moments.add(copy);
    return copy;
  }

  /** Rebuilds a snapshot from another and from what a backup holds of their difference. */
  private Moment throughBackup(Moment base, Moment original) throws IOException {
    ByteArrayOutputStream changes = new ByteArrayOutputStream();
    assertThat(backups.exportSnapshot(original.snapshot(), base.snapshot(), changes)).isEmpty();
    Moment copy = new Moment(SnapshotId.random(), original.tree());
    backups.importSnapshot(
        copy.snapshot(),
        newSpec.get().image(),
        base.snapshot(),
        new ByteArrayInputStream(changes.toByteArray()));
    SandboxSpec spec = newSpec.get();
    machine.snapshots().restore(copy.snapshot(), spec.disk());
    assertSame(RecordedTree.of(new Shell(machine.runtime().start(spec))), original.tree());
    machine.runtime().stop(spec.id());
    return copy;
  }

  private byte[] export(Moment moment) throws IOException {
    ByteArrayOutputStream layer = new ByteArrayOutputStream();
    assertThat(machine.contents().exportLayer(moment.snapshot(), layer)).isEmpty();
    return layer.toByteArray();
  }

  private void assertChanges(Moment from, Moment to) {
    Changes changes = machine.contents().changes(from.snapshot(), to.snapshot(), 10_000, 1 << 20);
    List<String> expected = to.tree().changesSince(from.tree());
    assertThat(changes.listed())
        .map(change -> change.kind() + " " + change.path().replace("\n", "<LF>"))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(changes.added() + changes.modified() + changes.deleted()).isEqualTo(expected.size());
  }

  private static void assertSame(RecordedTree found, RecordedTree recorded) {
    assertThat(found.lines()).containsExactlyElementsOf(recorded.lines());
  }

  private Moment anyMoment() {
    return moments.get(random.nextInt(moments.size()));
  }
}
