package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.ErrorCode;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** What every {@link SandboxRuntime} does. */
public interface SandboxRuntimeContract extends Limited {
  SandboxRuntime runtime();

  Disks disks();

  /** A sandbox and a disk with new ids, on an image that has bash. */
  SandboxSpec newSpec();

  /** Kills every guest behind the runtime's back. */
  void killGuests();

  /** Checks that no process, mount or other trace of any sandbox remains. */
  void assertNothingRuns() throws Exception;

  @Test
  default void runsCommandsUntilStopped() throws Exception {
    SandboxSpec spec = newSpec();
    Shell shell = new Shell(runtime().start(spec));
    assertThat(shell.run("setsid sleep 600 >/dev/null 2>&1 & echo hi")).isEqualTo("hi");
    assertThat(runtime().running()).containsExactly(spec.id());

    runtime().stop(spec.id());

    assertThat(runtime().running()).isEmpty();
    assertRefused(ErrorCode.UNAVAILABLE, () -> shell.run("true"));
    assertNothingRuns();
  }

  @Test
  default void aFrozenSandboxRunsNothingAndKeepsItsProcesses() throws Exception {
    SandboxSpec spec = newSpec();
    Shell shell = new Shell(runtime().start(spec));
    String pid = shell.run("setsid sleep 600 >/dev/null 2>&1 & echo $!");
    shell.run("until grep -qx sleep /proc/%s/comm; do :; done".formatted(pid));

    if (has(Limitation.NO_FREEZING)) {
      assertRefused(ErrorCode.CONFLICT, () -> runtime().rest(spec.id(), 2, Rest.FROZEN));
      assertThat(shell.run("cat /proc/%s/comm".formatted(pid))).isEqualTo("sleep");
      return;
    }

    runtime().rest(spec.id(), 2, Rest.FROZEN);

    assertThat(runtime().frozen()).containsExactly(spec.id());
    assertThat(runtime().running()).containsExactly(spec.id());
    CompletableFuture<String> answer =
        CompletableFuture.supplyAsync(() -> shell.run("cat /proc/%s/comm".formatted(pid)));
    assertThatThrownBy(() -> answer.get(300, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);

    runtime().rest(spec.id(), 3, Rest.AWAKE);
    assertThat(answer.get()).isEqualTo("sleep");
    assertThat(runtime().frozen()).isEmpty();

    runtime().rest(spec.id(), 4, Rest.FROZEN);
    runtime().stop(spec.id());
    assertNothingRuns();
  }

  @Test
  default void aLateCallUndoesNoNewerOneAndANewerStartReplacesTheOldRun() throws Exception {
    SandboxSpec spec = newSpec();
    GuestAddress first = runtime().start(spec);
    Rest deepest = has(Limitation.NO_FREEZING) ? Rest.AWAKE : Rest.FROZEN;
    runtime().rest(spec.id(), 2, deepest);

    GuestAddress second =
        runtime()
            .start(
                new SandboxSpec(
                    spec.id(), 5, spec.disk(), spec.image(), spec.limits(), spec.isolation()));
    runtime().rest(spec.id(), 3, deepest);
    runtime().rest(spec.id(), 4, Rest.PARKED);

    assertThat(runtime().start(spec)).isEqualTo(second).isNotEqualTo(first);
    assertThat(new Shell(second).run("echo awake")).isEqualTo("awake");
    runtime().rest(spec.id(), 6, Rest.PARKED);
    assertNothingRuns();
  }

  @Test
  default void stoppingWhatDoesNotRunDoesNothing() {
    SandboxSpec spec = newSpec();
    runtime().start(spec);
    runtime().stop(SandboxId.random());
    assertThat(runtime().running()).containsExactly(spec.id());
  }

  @Test
  default void concurrentStartsOfOneIdMakeOneSandbox() throws Exception {
    SandboxSpec spec = newSpec();
    Callable<GuestAddress> start = () -> runtime().start(spec);
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      List<Future<GuestAddress>> addresses = threads.invokeAll(Collections.nCopies(8, start));
      assertThat(addresses).map(Future::resultNow).containsOnly(runtime().start(spec));
    }
    runtime().stop(spec.id());
    assertNothingRuns();
  }

  @Test
  default void racingStartsAndStopsLeaveNothingBehind() throws Exception {
    SandboxSpec spec = newSpec();
    Callable<Void> cycle =
        () -> {
          runtime().start(spec);
          runtime().running();
          runtime().consumption(spec.id());
          runtime().stop(spec.id());
          return null;
        };
    try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
      for (Future<Void> done : threads.invokeAll(Collections.nCopies(9, cycle))) {
        done.get();
      }
    }
    assertNothingRuns();
  }

  @Test
  default void aRestartKeepsTheLatestWritesAndLosesTheProcesses() {
    SandboxSpec spec = newSpec();
    new Shell(runtime().start(spec)).run("rm /usr/bin/tac; sleep 600 >/dev/null 2>&1 &");
    for (int round = 1; round <= 3; round++) {
      new Shell(runtime().start(spec)).run("echo %d >> /work/rounds".formatted(round));
      runtime().stop(spec.id());
    }
    Shell shell = new Shell(runtime().start(spec));
    assertThat(shell.run("cat /workspace/rounds")).isEqualTo("1\n2\n3");
    assertThat(shell.attempt("ls /usr/bin/tac || pgrep -x sleep").exit().code()).isEqualTo(1);
  }

  @Test
  default void aDiskServesOneSandboxAtATime() {
    SandboxSpec first = newSpec();
    SandboxSpec second =
        new SandboxSpec(
            SandboxId.random(), 1, first.disk(), first.image(), first.limits(), first.isolation());
    new Shell(runtime().start(first)).run("echo first > /workspace/note");

    assertRefused(ErrorCode.CONFLICT, () -> runtime().start(second));
    assertRefused(ErrorCode.CONFLICT, () -> disks().delete(first.disk()));

    runtime().stop(first.id());
    assertThat(new Shell(runtime().start(second)).run("cat /workspace/note")).isEqualTo("first");
  }

  @Test
  default void aSandboxWhoseGuestDiedDoesNotRunAndCanStartAgain() throws Exception {
    SandboxSpec spec = newSpec();
    new Shell(runtime().start(spec)).run("echo kept > /workspace/note");

    killGuests();

    eventually().until(() -> runtime().consumption(spec.id()).isEmpty());
    if (has(Limitation.FILES_ON_ONE_NODE)) {
      eventually().until(() -> runtime().running().isEmpty());
      assertThat(runtime().loss(spec.id()).orElseThrow().filesKept()).isFalse();
      assertNothingRuns();
      assertRefused(ErrorCode.ENDED, () -> runtime().start(spec));
      runtime().stop(spec.id());
      assertThat(new Shell(runtime().start(spec)).run("ls /workspace")).isEmpty();
      return;
    }
    assertThat(runtime().running()).isEmpty();
    assertNothingRuns();
    assertThat(new Shell(runtime().start(spec)).run("cat /workspace/note")).isEqualTo("kept");
  }

  @Test
  default void reportsWhatASandboxConsumes() {
    SandboxSpec spec = newSpec();
    assertThat(runtime().consumption(spec.id())).isEmpty();
    Shell shell = new Shell(runtime().start(spec));
    Consumption idle = runtime().consumption(spec.id()).orElseThrow();

    // The idle count may still have had the runtime's own ended threads.
    shell.run(
        "head -c 32M /dev/urandom > /dev/shm/ballast; for _ in $(seq 20); do sleep 600 >/dev/null"
            + " 2>&1 & done");

    Consumption busy = runtime().consumption(spec.id()).orElseThrow();
    assertThat(busy.memoryBytes()).isBetween(32L << 20, 64L << 20);
    assertThat(busy.cpuMillis()).isGreaterThan(idle.cpuMillis());
    assertThat(busy.processes()).isGreaterThan(idle.processes());
  }

  @Test
  default void hasRoomForASandbox() {
    assertThat(runtime().capacity().cpus()).isPositive();
    assertThat(runtime().capacity().memoryBytes()).isGreaterThan(newSpec().limits().memoryBytes());
  }

  @Test
  default void refusesAnUnknownImageAndImpossibleLimits() throws Exception {
    SandboxSpec spec = newSpec();
    ImageDigest unknown = new ImageDigest("sha256:" + "0".repeat(64));
    assertRefused(
        ErrorCode.NOT_FOUND,
        () ->
            runtime()
                .start(
                    new SandboxSpec(
                        spec.id(), 1, spec.disk(), unknown, spec.limits(), spec.isolation())));
    for (Limits limits :
        List.of(
            new Limits(0, 1L << 30, 100, 1L << 30),
            new Limits(Double.NaN, 1L << 30, 100, 1L << 30),
            new Limits(1, -1, 100, 1L << 30),
            new Limits(1, 1L << 30, 0, 1L << 30),
            new Limits(1, 1L << 30, Integer.MAX_VALUE, 1L << 30))) {
      assertRefused(
          ErrorCode.INVALID,
          () ->
              runtime()
                  .start(
                      new SandboxSpec(
                          spec.id(), 1, spec.disk(), spec.image(), limits, spec.isolation())));
    }
    assertThat(disks().list()).isEmpty();
    assertNothingRuns();
  }

  @Test
  default void limitsBeyondTheMachineGiveWhatItHasOrWaitForANode() {
    SandboxSpec spec = newSpec();
    Limits vast = new Limits(1e9, 1L << 50, 1_000_000, 1L << 30);
    if (has(Limitation.FILES_ON_ONE_NODE)) {
      assertThatThrownBy(() ->
              runtime()
                  .start(
                      new SandboxSpec(
                          spec.id(), 1, spec.disk(), spec.image(), vast, spec.isolation())))
          .isInstanceOf(NotYet.class)
          .hasMessageContaining("Insufficient memory");
      return;
    }
    GuestAddress guest =
        runtime()
            .start(
                new SandboxSpec(spec.id(), 1, spec.disk(), spec.image(), vast, spec.isolation()));
    assertThat(new Shell(guest).run("echo hi")).isEqualTo("hi");
  }
}
