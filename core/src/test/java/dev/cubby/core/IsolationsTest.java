package dev.cubby.core;

import static dev.cubby.sdk.Isolation.CONTAINER;
import static dev.cubby.sdk.Isolation.GVISOR;
import static dev.cubby.sdk.ServiceRequest.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.PublishRequest;
import dev.cubby.sdk.RewindRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Which level of isolation each sandbox gets. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class IsolationsTest extends CoreFixture {
  @Test
  void aLevelHoldsThroughARestartAWakeARewindAndAFork() {
    Sandbox plain = start(StartRequest.builder());
    Sandbox sandbox = start(StartRequest.builder().isolation(GVISOR));
    assertRunsWith(plain.id(), CONTAINER);
    assertRunsWith(sandbox.id(), GVISOR);

    restart("first", Map.of());
    parkAndWake(sandbox);
    assertRunsWith(sandbox.id(), GVISOR);
    rewind(sandbox);
    assertRunsWith(sandbox.id(), GVISOR);
    assertRunsWith(fork(sandbox), GVISOR);
  }

  @Test
  void onlyASandboxWithALevelHasItsLimitationsAndTheDocsListThem() {
    assertThat(start(StartRequest.builder()).limitations()).isNull();
    Sandbox sandbox = start(StartRequest.builder().isolation(GVISOR));
    assertThat(sandbox.limitations())
        .isEqualTo(status(sandbox).limitations())
        .map(Sandbox.Limitation::name)
        .contains("no_setuid")
        .isEqualTo(Limitation.of(GVISOR).stream().map(Json::name).toList());
    assertThat(Stream.of(Isolation.values()).flatMap(level -> Limitation.of(level).stream()))
        .allSatisfy(each ->
            assertThat(Path.of("../docs/isolation.md"))
                .content()
                .contains("| `" + Json.name(each) + "` |"));
  }

  @Test
  void theMinimumCoversEachNewSandboxOfItsProjectAndRefusesLess() {
    Sandbox earlier = start(StartRequest.builder());
    assertThat(setMinimum(owner, GVISOR).minimumIsolation()).isEqualTo(GVISOR);

    assertRunsWith(start(StartRequest.builder().workspace("kept")).id(), GVISOR);
    assertRunsWith(fork(earlier), GVISOR);
    assertRunsWith(
        sandboxes
            .startForCubby(owner, "Build", FakeMachine.SLIM, Duration.ofMinutes(1))
            .id()
            .value(),
        GVISOR);
    Problem less = refusal(() -> start(StartRequest.builder().isolation(CONTAINER)));
    assertThat(less.code()).isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(less.next()).contains("Leave out isolation");
    assertThat(
            sandboxes
                .start(caller(Scope.WRITE, "other"), StartRequest.builder().size(0.5).build())
                .isolation())
        .isEqualTo(CONTAINER);
  }

  @Test
  void anEarlierSandboxRisesWhenItNextStartsAndNeverFalls() {
    Sandbox woken = start(StartRequest.builder());
    Sandbox rewound = start(StartRequest.builder());
    setMinimum(owner, GVISOR);
    assertRunsWith(woken.id(), CONTAINER);

    parkAndWake(woken);
    rewind(rewound);
    assertRunsWith(woken.id(), GVISOR);
    assertRunsWith(rewound.id(), GVISOR);

    setMinimum(owner, CONTAINER);
    parkAndWake(woken);
    assertRunsWith(woken.id(), GVISOR);
  }

  @Test
  void aWeakerSandboxDoesNotStandInForAStrongerOne() {
    start(StartRequest.builder().name("weak").workspace("kept"));
    assertThat(
            refusal(() -> start(StartRequest.builder().name("weak").isolation(GVISOR))).message())
        .contains("only the isolation container");
    assertThat(
            refusal(() -> start(StartRequest.builder().workspace("kept").isolation(GVISOR))).code())
        .isEqualTo(ErrorCode.CONFLICT);

    Sandbox strong = start(StartRequest.builder().name("strong").isolation(GVISOR));
    assertThat(start(StartRequest.builder().name("strong")).id()).isEqualTo(strong.id());
  }

  @Test
  void aLevelThatTheMachineCannotGiveIsRefusedAndNeverLowered() {
    Sandbox sandbox = start(StartRequest.builder().isolation(GVISOR));
    sandboxes.rests().park(owner, sandbox.id());
    machine.strongest = CONTAINER;

    assertThat(refusal(() -> start(StartRequest.builder().isolation(GVISOR))).next())
        .isEqualTo("Install it.");
    assertThat(refusal(() -> setMinimum(owner, GVISOR)).next()).isEqualTo("Install it.");
    assertThat(refusal(() -> sandboxes.use(owner, sandbox.id())).message()).contains("no runsc");
    assertThat(status(sandbox).status()).isEqualTo(SandboxStatus.PARKED);
    assertThat(sandboxes.list(owner, true, null).sandboxes()).hasSize(1);
    assertThat(machine.running).isEmpty();
  }

  @Test
  void onlyTheOwnerSetsTheMinimum() {
    setMinimum(owner, GVISOR);
    assertThat(refusal(() -> setMinimum(caller(Scope.ADMIN, null), CONTAINER)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(core.projects().get(owner).minimumIsolation()).isEqualTo(GVISOR);
  }

  @Test
  void aVersionRunsWithTheLevelOfItsSource() {
    core.start();
    Sandbox author =
        start(
            StartRequest.builder()
                .isolation(GVISOR)
                .waitUpTo(Duration.ZERO)
                .service(named("api").port(80).cmd("serve").build()));
    awaitStatus(author, SandboxStatus.READY);
    core.versions().publish(owner, author.id(), new PublishRequest("api", "v1", null, null));

    Sandbox user =
        start(
            StartRequest.builder()
                .waitUpTo(Duration.ZERO)
                .service(named("api").version("v1").build()));

    String runner =
        await().until(() -> status(user).services().getFirst().fromBox(), Objects::nonNull);
    assertThat(sandboxes.status(owner, runner).isolation()).isEqualTo(GVISOR);
  }

  private Project setMinimum(Caller caller, Isolation minimum) {
    return core.projects().change(caller, new ProjectChange(null, null, minimum));
  }

  private void parkAndWake(Sandbox sandbox) {
    sandboxes.rests().park(owner, sandbox.id());
    machine.isolations.remove(new SandboxId(sandbox.id()));
    sandboxes.rests().wake(owner, sandbox.id());
  }

  private void rewind(Sandbox sandbox) {
    machine.isolations.remove(new SandboxId(sandbox.id()));
    String start = status(sandbox).steps().getFirst().id();
    core.checkpoints().rewind(owner, sandbox.id(), new RewindRequest(start, null, null));
  }

  private String fork(Sandbox sandbox) {
    return core.checkpoints()
        .fork(owner, sandbox.id(), new ForkRequest(null, null, null, null))
        .sandboxes()
        .getFirst()
        .id();
  }

  private void assertRunsWith(String id, Isolation level) {
    assertThat(sandboxes.status(owner, id).isolation()).isEqualTo(level);
    assertThat(machine.isolations).containsEntry(new SandboxId(id), level);
  }

  @Test
  void theDockerToolchainAsksForAVirtualMachine() {
    StartRequest.Builder docker = StartRequest.builder().toolchains(List.of(" Docker"));

    assertThat(refusal(() -> start(docker)).next()).isEqualTo("Install it.");
    assertThat(refusal(() -> start(docker.isolation(GVISOR))).message())
        .contains("needs the isolation microvm");
  }
}
