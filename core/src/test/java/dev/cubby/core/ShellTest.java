package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.shell.ShellSandbox;
import dev.cubby.core.shell.ShellSandbox.Status;
import dev.cubby.core.shell.ShellSandboxes;
import dev.cubby.core.shell.ShellSandboxes.Creation;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExposeRequest;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.WorkspaceRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules behind the shell toolset that need a clock, a failure or both databases. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class ShellTest extends CoreFixture {
  @Test
  void parallelCreatesMakeOneSandboxWhetherTheLastIsAbsentParkedOrStopping() {
    String workspace = core.workspaces().create(owner, new WorkspaceRequest(null)).id();
    String first = createTwentyAtOnce(workspace, 1).join();

    core.rests().park(owner, first);
    assertThat(createTwentyAtOnce(workspace, 0).join()).isEqualTo(first);

    machine.stopGate = new CountDownLatch(1);
    CompletableFuture<ShellSandbox> destroyed =
        CompletableFuture.supplyAsync(
            () -> shell().destroy(owner, first, false), Thread::startVirtualThread);
    await().until(() -> shell().get(owner, first).status() == Status.DESTROYING);
    CompletableFuture<String> second = createTwentyAtOnce(workspace, 1);
    await().until(() -> core.workspaces().describe(owner, workspace).sandboxId() != null);
    assertThat(machine.running()).containsExactly(new SandboxId(first));
    machine.stopGate.countDown();

    assertThat(destroyed.join().status()).isEqualTo(Status.DESTROYED);
    assertThat(second.join()).isNotEqualTo(first);
    assertThat(machine.running()).containsExactly(new SandboxId(second.join()));
    assertThat(machine.disks).hasSize(1);
  }

  @Test
  void itExpiresAfterADayThatNoTrafficOrLookRenewsAndLeavesItsWorkspace() {
    ShellSandbox sandbox = shell().create(owner, null, null).sandbox();
    assertThat(sandbox.expiresAt()).isEqualTo(sandbox.createdAt().plus(Duration.ofHours(24)));
    assertThat(sandboxes.status(owner, sandbox.id()).checkpoints()).isTrue();

    pass(Duration.ofHours(23));
    core.rests().park(owner, sandbox.id());
    assertThat(shell().get(owner, sandbox.id()).status()).isEqualTo(Status.RUNNING);
    assertThat(core.rests().wakeForTraffic(new SandboxId(sandbox.id()))).isPresent();
    pass(Duration.ofHours(1));

    await().until(() -> shell().get(owner, sandbox.id()).status() == Status.DESTROYED);
    assertThat(shell().list(owner).sandboxes()).isEmpty();
    assertThat(shell().get(owner, sandbox.id()).workspace().status())
        .isEqualTo(Workspace.Status.RETAINED);
    assertThat(machine.disks).hasSize(1);
  }

  @Test
  void reusingAnotherFrontsSandboxGivesItNoDeadline() {
    Sandbox other = start(StartRequest.builder().workspace("notes").goal("Take notes"));
    ShellSandbox reused = shell().create(owner, "notes", null).sandbox();
    assertThat(reused.id()).isEqualTo(other.id());
    assertThat(reused.expiresAt()).isNull();
  }

  @Test
  void aFailedSandboxStaysListedUntilItIsDestroyed() {
    machine.failStarts = true;
    assertThat(refusal(() -> shell().create(owner, null, null)).message()).contains("runc broke.");
    ShellSandbox failed = shell().list(owner).sandboxes().getFirst();
    assertThat(failed.status()).isEqualTo(Status.FAILED);
    assertThat(failed.statusReason()).contains("runc broke.");

    assertThat(shell().destroy(owner, failed.id(), true).status()).isEqualTo(Status.FAILED);
    assertThat(shell().destroy(owner, failed.id(), false).status()).isEqualTo(Status.DESTROYED);
    assertThat(shell().destroy(owner, failed.id(), false).status()).isEqualTo(Status.DESTROYED);
    assertThat(shell().list(owner).sandboxes()).isEmpty();
  }

  @Test
  void memoryReadsAsPeopleTypeItAndARefusedCreateLeavesNoWorkspace() {
    for (String bad : List.of("512", "lots", "-1g", "1,5g", "0m", "999999999g")) {
      assertThat(refusal(() -> shell().create(owner, null, bad)).code())
          .as(bad)
          .isEqualTo(ErrorCode.INVALID);
    }
    assertThat(refusal(() -> shell().create(owner, "guessed", null)).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(core.workspaces().list(owner).workspaces()).isEmpty();

    assertThat(shell().create(owner, null, "1.5G").sandbox().memory()).isEqualTo("1536m");
    String workspace = shell().create(owner, null, "4g").sandbox().workspace().id();
    for (String same : List.of("4G", "4GiB", "4 GB", " 4gb\r\n", "4\u00a0Gi", "4096m", "4.0g")) {
      assertThat(shell().create(owner, workspace, same).sandbox().memory())
          .as(same)
          .isEqualTo("4g");
    }
    assertThat(refusal(() -> shell().create(owner, workspace, "512m")).message())
        .contains("4g of memory, not 512m");
  }

  @Test
  void pollsAtOnceShareTheOutputWithNoLossOrRepeatAndStayWithinTheirLimit() {
    String sandbox = shell().create(owner, null, null).sandbox().id();
    byte[] bytes = new byte[200_000];
    Arrays.fill(bytes, (byte) 0xFF); // Each becomes a character of three bytes.
    ProcessId id = ProcessId.random();
    store.change(db -> {
      db.execute(
          """
          INSERT INTO processes (id, sandbox_id, step_id, ordinal, command, background, status,
            exit_code, drained, started_at, stdout_end)
          VALUES (?, ?, ?, 9, 'noise', FALSE, 'EXITED', 0, TRUE, 0, ?)
          """,
          id,
          sandbox,
          StepId.random(),
          bytes.length);
      db.execute("INSERT INTO output VALUES (?, 'STDOUT', 0, ?, 0, ?)", id, bytes.length, bytes);
    });

    List<String> outputs =
        atOnce(() -> core.sessions().poll(owner, sandbox, id.value(), 0L).output());

    assertThat(String.join("", outputs)).hasSize(bytes.length);
    assertThat(outputs)
        .allSatisfy(
            output -> assertThat(output.getBytes(UTF_8).length).isLessThanOrEqualTo(60_000));
  }

  @Test
  void mappingsAreBoundedAndOneWhosePortWasTakenMeanwhileSaysSoUntilItIsFree() throws IOException {
    Map<String, String> settings = Map.of("expose.max-count", "1");
    restart("first", settings);
    String sandbox = shell().create(owner, null, null).sandbox().id();
    List<ExposedPort> answers =
        atOnce(() -> core.exposedPorts().expose(owner, sandbox, new ExposeRequest(80, null, null)));
    ExposedPort exposed = answers.getFirst();
    assertThat(answers).containsOnly(exposed);
    assertThat(
            refusal(() ->
                    core.exposedPorts().expose(owner, sandbox, new ExposeRequest(81, null, null)))
                .code())
        .isEqualTo(ErrorCode.NO_CAPACITY);

    restart("first", settings);
    try (ServerSocket _ =
        new ServerSocket(exposed.hostPort(), 1, InetAddress.getLoopbackAddress())) {
      core.exposedPorts().converge();
      assertThat(core.exposedPorts().list(owner, sandbox).ports().getFirst().detail())
          .contains("cannot listen");
    }
    core.exposedPorts().converge();
    assertThat(core.exposedPorts().list(owner, sandbox).ports()).containsExactly(exposed);

    sandboxes.stop(owner, sandbox, false);
    String next = shell().create(owner, null, null).sandbox().id();
    assertThat(
            core.exposedPorts()
                .expose(owner, next, new ExposeRequest(81, null, exposed.hostPort()))
                .address())
        .isEqualTo(exposed.address());
  }

  private ShellSandboxes shell() {
    return core.shellSandboxes();
  }

  /** The one id that all twenty get. */
  private CompletableFuture<String> createTwentyAtOnce(String workspace, int created) {
    return CompletableFuture.supplyAsync(
        () -> {
          List<Creation> answers = atOnce(() -> shell().create(owner, workspace, null));
          String id = answers.getFirst().sandbox().id();
          assertThat(answers)
              .filteredOn(each -> each.status() == Creation.Outcome.CREATED)
              .hasSize(created);
          assertThat(answers).extracting(each -> each.sandbox().id()).containsOnly(id);
          assertThat(answers)
              .extracting(each -> each.sandbox().status())
              .containsOnly(Status.RUNNING);
          return id;
        },
        Thread::startVirtualThread);
  }

  private static <T> List<T> atOnce(Supplier<T> call) {
    List<CompletableFuture<T>> calls =
        Stream.generate(() -> CompletableFuture.supplyAsync(call, Thread::startVirtualThread))
            .limit(20)
            .toList();
    return calls.stream().map(CompletableFuture::join).toList();
  }
}
