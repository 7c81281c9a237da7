package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.Credits;
import dev.cubby.sdk.CreditsChange;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class CreditsTest extends CoreFixture {
  @Override
  void pass(Duration time) {
    super.pass(time);
    core.balances().runTimers();
  }

  private Credits change(CreditsChange change) {
    return core.balances().change(owner, change);
  }

  private Credits credits() {
    return core.balances().list(owner).projects().getFirst();
  }

  @Test
  void timeIsMeteredBySizeAndNotWhileFrozenOrParked() {
    Sandbox small = start(StartRequest.builder().size(0.5));
    Sandbox large = start(StartRequest.builder().size(2.0));
    pass(Duration.ofMinutes(4));
    assertThat(credits()).isEqualTo(new Credits("default", null, 10, 2.5, null, 2, null));

    core.rests().freeze(owner, small.id());
    core.rests().park(owner, large.id());
    pass(Duration.ofMinutes(4));
    assertThat(credits()).isEqualTo(new Credits("default", null, 10, 0, null, 1, null));
  }

  @Test
  void runningOutParksAndRefusesUntilCreditsBringEverythingBack() {
    Sandbox running = start(StartRequest.builder().idleTimeout(Duration.ofHours(1)));
    write(running, "work");
    Caller neighbour = caller(Scope.WRITE, "other");
    change(CreditsChange.balance(5));
    pass(Duration.ofMinutes(4));
    assertThat(credits().balance()).isEqualTo(1);

    pass(Duration.ofMinutes(1));
    Instant deadline = now().plus(Duration.ofHours(24));
    assertThat(status(running).status()).isEqualTo(SandboxStatus.PARKED);
    assertThat(
            List.of(
                refusal(() -> start(StartRequest.builder())),
                refusal(() -> core.rests().wake(owner, running.id()))))
        .allSatisfy(problem -> {
          assertThat(problem.code()).isEqualTo(ErrorCode.NO_CREDITS);
          assertThat(problem.message()).contains("no credits", deadline.toString());
        });
    assertThat(sandboxes.start(neighbour, StartRequest.builder().build()).status())
        .isEqualTo(SandboxStatus.READY);

    pass(Duration.ofHours(24).minusSeconds(1));
    assertThat(change(CreditsChange.add(100)))
        .extracting(Credits::balance, Credits::recoverBy)
        .containsExactly(100.0, null);
    awaitStatus(running, SandboxStatus.READY);
    pass(Duration.ofMinutes(1));
    assertThat(status(running).status()).isEqualTo(SandboxStatus.READY);
    assertThat(files(running)).isEqualTo("work");
  }

  @Test
  void afterTheDeadlineSandboxesExpireAndLateCreditsOnlyAllowNewOnes() {
    Sandbox sandbox = start(StartRequest.builder());
    change(CreditsChange.balance(0));
    restart("second", Map.of());
    pass(Duration.ofHours(24));

    awaitStatus(sandbox, SandboxStatus.EXPIRED);
    assertThat(status(sandbox).statusReason()).contains("no credits");
    change(CreditsChange.add(1));
    assertThat(start(StartRequest.builder()).status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void aCapCountsWhatHoldsMemory() {
    change(CreditsChange.cap(1));
    Sandbox first = start(StartRequest.builder());
    assertThat(refusal(() -> start(StartRequest.builder())).message()).contains("cap");

    core.rests().park(owner, first.id());
    start(StartRequest.builder());
    assertThat(refusal(() -> core.rests().wake(owner, first.id())).code())
        .isEqualTo(ErrorCode.NO_CAPACITY);

    change(CreditsChange.cap(0));
    assertThat(core.rests().wake(owner, first.id()).status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void onlyAnOwnerChangesCreditsAndOthersSeeOnlyTheirOwn() {
    Caller admin = caller(Scope.ADMIN, "team");

    assertThat(refusal(() -> core.balances().change(admin, CreditsChange.balance(9))).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(core.balances().list(admin).projects())
        .extracting(Credits::project)
        .containsExactly("team");
    assertThat(
            Stream.of(
                    CreditsChange.balance(-1),
                    CreditsChange.balance(Double.NaN),
                    CreditsChange.add(1),
                    CreditsChange.cap(1).in("none"))
                .map(bad -> refusal(() -> change(bad)).code()))
        .containsExactly(
            ErrorCode.INVALID, ErrorCode.INVALID, ErrorCode.CONFLICT, ErrorCode.NOT_FOUND);
  }

  @Test
  void workThatWaitsIsNotBegunWithoutCreditsAndAKeyIsNotUsedUp() {
    restart("small", Map.of("capacity.sandboxes", "1"));
    Sandbox first = start(StartRequest.builder());
    Sandbox queued = start(StartRequest.builder().waitUpTo(Duration.ZERO));
    change(CreditsChange.balance(0));
    reconcile();
    pass(Duration.ofSeconds(1));

    assertThat(status(queued).status()).isEqualTo(SandboxStatus.QUEUED);
    assertThat(
            refusal(() ->
                    core.executions()
                        .execute(owner, first.id(), ExecuteRequest.module("1").key("a").build()))
                .code())
        .isEqualTo(ErrorCode.NO_CREDITS);
    assertThat(
            sandboxes.start(caller(Scope.WRITE, "other"), StartRequest.builder().build()).status())
        .isEqualTo(SandboxStatus.READY);
  }
}
