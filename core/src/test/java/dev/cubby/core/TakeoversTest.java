package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.handover.Takeovers;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.HandBack;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Takeover;
import dev.cubby.sdk.TakeoverRequest;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class TakeoversTest extends HandoverFixture {
  @Test
  void aMessageBetweenTwoCallsIsNotLostAndAnAbandonedTakeoverLetsGo() {
    Takeovers takeovers = core.handovers().takeovers();
    Function<String, Takeover> call =
        id -> takeovers.ask(owner, sandbox.id(), new TakeoverRequest("Log in", id, 0.0));
    String first = call.apply(null).takeoverId();
    assertThat(after(Duration.ofHours(1))).isEqualTo(SandboxStatus.READY);
    takeovers.handBack(owner, first, new HandBack("Done"));
    assertThat(refusal(() -> takeovers.handBack(owner, first, new HandBack("Me too"))).code())
        .isEqualTo(ErrorCode.CONFLICT);

    assertThat(call.apply(null).message()).isEqualTo("Done");
    assertThat(call.apply(first).message()).isEqualTo("Done");
    work();
    Takeover second = call.apply(null);
    assertThat(second.status()).isEqualTo(Takeover.Status.WAITING);
    assertThat(after(Duration.ofHours(2))).isEqualTo(SandboxStatus.FROZEN);
    assertThat(takeovers.get(owner, second.takeoverId()).status())
        .isEqualTo(Takeover.Status.EXPIRED);
  }

  @Test
  void aHandBackIsGivenAgainUntilItsAgentActsOnIt() {
    String id = takeover("Log in").takeoverId();
    core.handovers().takeovers().handBack(owner, id, new HandBack("Done"));
    work();

    // The first of these replies is lost on its way.
    assertThat(Stream.of(null, null, "Log in").map(note -> takeover(note).message()))
        .containsExactly("Done", "Done", "Done");
    work();
    assertThat(takeover("Log in").status()).isEqualTo(Takeover.Status.WAITING);
  }

  @Test
  void anotherNoteIsAnnouncedAndNeverGetsTheAnswerToAnEarlierOne() {
    core.projects().change(owner, new ProjectChange(null, "http://127.0.0.1:1/never-sent", null));
    String first = takeover("Log in").takeoverId();
    core.handovers().takeovers().handBack(owner, first, new HandBack("Done"));

    Takeover second = takeover("Solve the puzzle");
    assertThat(second.status()).isEqualTo(Takeover.Status.WAITING);
    assertThat(
            Stream.of("Solve the puzzle", "Accept the terms", null)
                .map(note -> takeover(note).takeoverId()))
        .containsOnly(second.takeoverId());
    assertThat(core.handovers().inbox(owner).takeovers())
        .extracting(Takeover::note)
        .containsExactly("Accept the terms");
    List<String> announced =
        store.read(db -> db.select("SELECT content FROM announcements").list(Row::asText));
    assertThat(announced)
        .map(content -> Json.MAPPER.readTree(content).get("message").asString())
        .containsExactlyInAnyOrder("Log in", "Solve the puzzle", "Accept the terms");
  }

  /** Any step of the agent's. */
  private void work() {
    core.services().rotate(owner, sandbox.id(), "web");
  }
}
