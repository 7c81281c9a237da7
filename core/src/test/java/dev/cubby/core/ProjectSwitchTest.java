package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.TurnOffRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class ProjectSwitchTest extends HandoverFixture {
  @Test
  void turningOffClearsOneProjectAndTurningOnSaysThatTheHostIsNotReady() {
    Caller neighbour = caller(Scope.WRITE, "other");
    Sandbox kept = sandboxes.start(neighbour, StartRequest.builder().build());
    Review review = ask("Try it");
    assertThat(
            refusal(() -> core.projectSwitch().turnOff(owner, new TurnOffRequest("other", null)))
                .code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(
            refusal(() ->
                    core.projectSwitch().turnOff(neighbour, new TurnOffRequest("other", null)))
                .code())
        .isEqualTo(ErrorCode.FORBIDDEN);

    // As a server leaves it that died just after it had stored the wish.
    store.change(db ->
        db.execute(
            "UPDATE projects SET turned_on = FALSE, clearing = TRUE WHERE name = 'default'"));
    assertThat(refusal(() -> core.projectSwitch().turnOn(owner)).code())
        .isEqualTo(ErrorCode.CONFLICT);
    core.projectSwitch().resume();

    assertThat(sandboxes.list(owner, true, null).sandboxes()).isEmpty();
    assertThat(machine.running.keySet()).containsExactly(new SandboxId(kept.id()));
    assertThat(refusal(() -> shared().describe(token(review), null)).code())
        .isEqualTo(ErrorCode.ENDED);
    assertThat(refusal(() -> start(StartRequest.builder())).message()).contains("turned off");
    assertThat(core.usage().of(owner, null).sandboxes()).isEqualTo(1);
    // This core's duties never began, so it has not taken stock of its machine.
    assertThat(core.projectSwitch().turnOn(owner).notice()).contains("the host is not ready");
    assertThat(start(StartRequest.builder()).status()).isEqualTo(SandboxStatus.READY);
  }
}
