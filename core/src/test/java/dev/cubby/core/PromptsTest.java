package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.AgentCommandRequest;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.PromptRequest;
import dev.cubby.sdk.PromptResult;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs settings of its own, a store that fails, or a second database. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class PromptsTest extends GuestFixture {
  @Test
  void withNoAgentNothingIsOffered() {
    assertThat(core.prompts().isOfferedTo(owner)).isFalse();
    assertThat(refusal(() -> send("hello")).next()).contains("prompt.agent");
  }

  @Test
  void theAgentReadsItsPromptAndHasItsSecretsAndVariables() {
    restart(
        "first",
        Map.of(
            "prompt.command",
            "sh -c 'cat; echo \" $MODE $AGENT_MODEL ${#MODEL_KEY} ${OTHER:-none}\"'",
            "prompt.secrets",
            "model_key",
            "prompt.model",
            "small",
            "prompt.env",
            "MODE='very fast'"));
    assertThat(refusal(() -> send("hello")).next()).contains("cubby secret set model_key");
    assertThat(count()).isOne();
    core.secrets()
        .set(
            owner,
            new SecretRequest(null, null, "MODEL_KEY=a-made-up-key\nOTHER=another-one", null));

    PromptResult first = send("$(exit 1) a-made-up-key");
    assertThat(first.stdout()).isEqualTo("$(exit 1) ************* very fast small 13 none\n");
    assertThat(first.prompt()).doesNotContain("made-up");
    assertThat(lastStepOf(first)).doesNotContain("made-up");
    assertThat(send("again").snapshot())
        .isEqualTo(core.prompts().status(owner).snapshot().id())
        .isNotEqualTo(first.snapshot());
  }

  @Test
  void aPresetNeedsOneOfItsModelKeys() {
    restart("first", Map.of("prompt.agent", "Codex"));
    assertThat(refusal(() -> send("hello")).message()).contains("CODEX_API_KEY or OPENAI_API_KEY");
  }

  @Test
  void badCallsStartNothing() {
    configure();
    assertThat(
            Stream.of(" \n", "a\0b", "é".repeat(50_001))
                .map(text -> refusal(() -> send(text)).code()))
        .containsExactly(ErrorCode.INVALID, ErrorCode.INVALID, ErrorCode.TOO_LARGE);
    PromptRequest good = PromptRequest.of("hello");
    assertThat(refusal(() -> core.prompts().send(owner, good.withTimeout(Duration.ZERO))).code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(refusal(() -> core.prompts().send(caller(Scope.READ, null), good)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    Caller keyless = new Caller(owner.project(), "nobody", Scope.WRITE, null);
    assertThat(refusal(() -> core.prompts().send(keyless, good)).code())
        .isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(count()).isOne();
  }

  @Test
  void twoServersGiveEachProjectOneSandbox() throws Exception {
    configure();
    Core other = server("second", Map.of("prompt.command", "cat"));
    List<Callable<PromptResult>> calls =
        Stream.of(core, other, core, other)
            .<Callable<PromptResult>>map(
                server -> () -> server.prompts().send(owner, PromptRequest.of("hello")))
            .toList();
    List<PromptResult> results;
    try (other;
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      results = threads.invokeAll(calls).stream().map(Future::resultNow).toList();
    }
    assertThat(results).extracting(PromptResult::stdout).containsOnly("hello");
    assertThat(count()).isEqualTo(2);

    Caller stranger = caller(Scope.WRITE, "other");
    assertThat(
            refusal(() -> core.prompts().get(stranger, results.getFirst().execId(), null)).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(core.prompts().send(stranger, PromptRequest.of("hello")))
        .extracting(PromptResult::created, PromptResult::restored)
        .containsExactly(true, false);
  }

  @Test
  void aFailedLookUpIsNotTakenForNone() {
    configure();
    sandboxes.stop(owner, send("hello").sandboxId(), false);
    store.change(db -> db.execute("ALTER TABLE agent_sandboxes RENAME TO away"));
    assertThat(refusal(() -> send("hello")).message()).contains("could not be looked up");
    assertThat(count()).isEqualTo(2);

    store.change(db -> db.execute("ALTER TABLE away RENAME TO agent_sandboxes"));
    assertThat(send("hello").restored()).isTrue();
  }

  @Test
  void aFailedRecordLeavesNoSandbox() {
    configure();
    store.change(db -> db.execute("ALTER TABLE prompts RENAME TO away"));
    assertThat(refusal(() -> send("hello")).message()).contains("could not be recorded");
    assertThat(refusal(() -> core.prompts().run(owner, AgentCommandRequest.of("true"))).message())
        .contains("could not be recorded");
    assertThat(count()).isOne();
    assertThat(machine.startsBegun).hasValue(1);
  }

  @Test
  void aFailedStartIsThePromptsProblemAndTheNextPromptStartsAnew() {
    configure();
    machine.failStarts = true;
    assertThat(send("hello").problem().message()).contains("could not start");
    machine.failStarts = false;
    assertThat(send("hello"))
        .extracting(PromptResult::created, PromptResult::stdout)
        .containsExactly(true, "hello");
  }

  @Test
  void aSnapshotThatCannotBeKeptIsSaidBesideTheAnswer() {
    restart("first", Map.of("prompt.command", "cat", "snapshot.max-count", "1"));
    core.checkpoints().save(owner, id, new SaveRequest("mine", null, null));
    PromptResult result = send("hello");
    assertThat(result)
        .extracting(PromptResult::stdout, PromptResult::snapshot)
        .containsExactly("hello", null);
    assertThat(result.message()).contains("No snapshot", "snapshot.max-count");
    assertThat(
            core.processes().await(owner, result.sandboxId(), result.execId(), 0.0, null).message())
        .contains("No snapshot");
  }

  private void configure() {
    restart("first", Map.of("prompt.command", "cat"));
  }

  private PromptResult send(String prompt) {
    return core.prompts().send(owner, PromptRequest.of(prompt));
  }

  private String lastStepOf(PromptResult prompt) {
    return sandboxes.steps(owner, prompt.sandboxId(), null).steps().stream()
        .map(Step::summary)
        .filter(summary -> summary.startsWith("Prompt: "))
        .findFirst()
        .orElseThrow();
  }

  /** With the fixture's own. */
  private int count() {
    return sandboxes.list(owner, true, null).sandboxes().size();
  }
}
