package dev.cubby.acceptance;

import static dev.cubby.acceptance.SandboxFixture.patiently;
import static dev.cubby.acceptance.SandboxFixture.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.AgentCommand;
import dev.cubby.sdk.AgentCommandRequest;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.PromptClient;
import dev.cubby.sdk.PromptRequest;
import dev.cubby.sdk.PromptResult;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Snapshot;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Prompts {@link SharedInstallation#AGENT}, in a project for each test. */
@ExtendWith(SharedInstallation.class)
class PromptTest {
  private static final String CALL =
      "curl -s -H \"Authorization: Bearer $CUBBY_API_KEY\" $CUBBY_URL";
  private static final String HOLD = "echo begun; until [ -e go ]; do sleep 0.05; done";

  private final String project = "p" + UUID.randomUUID();
  private TestInstallation cubby;
  private String key;
  private CubbyClient client;
  private PromptClient prompts;

  @BeforeEach
  void makeProject(TestInstallation shared) {
    cubby = shared;
    key = key(Scope.ADMIN).secret();
    client = CubbyClient.create(cubby.url(), key);
    prompts = client.prompts();
  }

  @AfterEach
  void nothingIsLeftAfterAReset() {
    prompts.reset();
    assertThat(client.list(false, null).sandboxes()).isEmpty();
    assertThat(client.snapshots().list()).isEmpty();
    client.close();
  }

  @Test
  void reusesItsSandboxElseRestoresWhatTheLastGoodTurnLeft() {
    PromptResult first = prompts.ask("run printf 1 >>notes");
    PromptResult second = prompts.ask("run printf 2 >>notes; cat notes");
    PromptResult failed = prompts.ask("run printf x >>notes; echo no >&2; exit 3");
    assertThat(List.of(first.created(), first.restored(), second.created()))
        .containsExactly(true, false, false);
    assertThat(second.sandboxId()).isEqualTo(first.sandboxId());
    assertThat(second.stdout()).isEqualTo("12");
    assertThat(failed)
        .extracting(PromptResult::exitCode, PromptResult::stderr, PromptResult::snapshot)
        .containsExactly(3, "no\n", null);
    assertThat(client.snapshots().list())
        .extracting(Snapshot::id)
        .containsExactly(second.snapshot());

    client.sandbox(first.sandboxId()).stop();
    PromptResult third = prompts.ask("run cat notes");
    assertThat(third)
        .extracting(PromptResult::created, PromptResult::restored, PromptResult::stdout)
        .containsExactly(true, true, "12");

    client.sandbox(third.sandboxId()).park();
    assertThat(prompts.ask("run cat notes"))
        .extracting(PromptResult::created, PromptResult::stdout)
        .containsExactly(false, "12");

    prompts.reset();
    assertThat(prompts.ask("run ls"))
        .extracting(PromptResult::restored, PromptResult::stdout)
        .containsExactly(false, "");
  }

  @Test
  void aPromptStaysText() {
    String text = " --help '\"; $(touch a) `touch b` * {prompt} $1 \\ é\n\nthe end\n";
    assertThat(prompts.ask(text).stdout()).isEqualTo(text);
    assertThat(prompts.ask("x".repeat(100_000)).exitCode()).isZero();
    assertThat(prompts.ask("run ls").stdout()).isEmpty();
  }

  @Test
  void simultaneousPromptsShareOneSandboxAndTakeTurns() throws Exception {
    Callable<PromptResult> ask =
        () ->
            prompts.ask(
                "run mkdir turn && echo >>count && sleep 0.1 && wc -l <count && rmdir turn");
    List<PromptResult> results;
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      results =
          threads.invokeAll(Collections.nCopies(5, ask)).stream().map(Future::resultNow).toList();
    }
    assertThat(results)
        .extracting(result -> result.stdout().strip())
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    assertThat(results).filteredOn(PromptResult::created).hasSize(1);
    assertThat(client.list(true, null).sandboxes()).hasSize(1);
  }

  @Test
  void theAgentActsInItsProjectWithAtMostWriteAndOnlyForItsTurn() {
    client.projects().setEgress(EgressRules.NONE);
    String owners = key(Scope.OWNER).secret();
    prompts.ask("So that there is a snapshot");
    PromptResult turn;
    try (CubbyClient owner = CubbyClient.create(cubby.url(), owners)) {
      turn =
          begin(
              owner,
              "run echo $CUBBY_API_KEY | tee token; %s/v1/projects; %s".formatted(CALL, HOLD));
    }
    SandboxClient sandbox = client.sandbox(turn.sandboxId());
    String token = sandbox.exec("sed 's/./& /g' token").stdout().replaceAll("\\s", "");
    assertThat(token).startsWith("cubby_").isNotEqualTo(owners);
    assertThat(turn.stdout())
        .contains("*****", project, "\"write\"")
        .doesNotContain(token, "default");

    try (CubbyClient agent = CubbyClient.create(cubby.url(), token)) {
      assertThat(agent.sandbox(turn.sandboxId()).exec("true").exitCode()).isZero();
      assertThat(refusal(() -> agent.createKey(new KeyRequest("lasting", Scope.READ, null))).code())
          .isEqualTo(ErrorCode.FORBIDDEN);
      assertThat(
              List.of(
                  refusal(() -> agent.prompts().ask("again")),
                  refusal(() -> agent.prompts().reset()),
                  refusal(() -> agent.sandbox(turn.sandboxId()).stop()),
                  refusal(() -> agent.snapshots().delete("cubby-agent"))))
          .allMatch(refused -> refused.code() == ErrorCode.FORBIDDEN);

      sandbox.exec("touch go");
      assertThat(prompts.await(turn.execId(), SandboxFixture.PATIENCE).exitCode()).isZero();
      assertThat(refusal(() -> agent.list(false, null)).code())
          .isEqualTo(ErrorCode.UNAUTHENTICATED);
    }
    assertThat(sandbox.exec("curl -s http://api.cubby.internal/healthz").exitCode()).isNotZero();
  }

  @Test
  void revokingAKeyEndsItsAgentsTokenAndItsWaitingPrompts() {
    ApiKey lender = key(Scope.WRITE);
    PromptResult running;
    PromptResult waiting;
    try (CubbyClient other = CubbyClient.create(cubby.url(), lender.secret())) {
      running = begin(other, "run %s; %s/v1/sandboxes".formatted(HOLD, CALL));
      waiting = other.prompts().submit(PromptRequest.of("later").withWait(Duration.ZERO));
    }
    assertThat(waiting.message()).contains("1 earlier prompt");
    assertThat(
            refusal(() ->
                    client
                        .sandbox(waiting.sandboxId())
                        .process(waiting.execId())
                        .await(Duration.ZERO))
                .message())
        .contains("has not begun");
    client.revokeKey(lender.id());
    client.sandbox(running.sandboxId()).exec("touch go");

    assertThat(prompts.await(running.execId(), SandboxFixture.PATIENCE).stdout())
        .contains("unauthenticated");
    assertThat(prompts.await(waiting.execId(), SandboxFixture.PATIENCE).problem().message())
        .contains("revoked");
  }

  @Test
  void aHungAgentIsKilledAndItsOutputIsInTheError() {
    PromptRequest hung =
        PromptRequest.of("run echo thinking; sleep 1000").withTimeout(Duration.ofSeconds(2));
    assertThat(refusal(() -> prompts.ask(hung)).message()).contains("in time", "thinking");
    assertThat(prompts.status().snapshot()).isNull();
    assertThat(prompts.ask("run cat /proc/[0-9]*/comm").stdout())
        .contains("sh")
        .doesNotContain("sleep");
  }

  @Test
  void promptsGoOnInOrderOverARestartOfTheServer() {
    PromptResult running = begin(client, "run %s; %s/v1/projects >seen".formatted(HOLD, CALL));
    PromptRequest next = PromptRequest.of("run cat seen").withKey("next");
    PromptResult waiting = prompts.submit(next.withWait(Duration.ZERO));
    cubby.restart(TestInstallation.Part.SERVER);
    client.sandbox(running.sandboxId()).exec("touch go");

    PromptResult repeated = prompts.ask(next);
    assertThat(repeated.execId()).isEqualTo(waiting.execId());
    assertThat(repeated.stdout()).contains(project);
    assertThat(prompts.await(running.execId(), Duration.ZERO).snapshot()).isNotNull();
  }

  @Test
  void aCommandRunsInACopyThatEndsWithIt() {
    assertThat(ended(prompts.run(AgentCommandRequest.of("no-such-program"))).exitCode())
        .isEqualTo(127);
    assertThat(ended(prompts.run(new AgentCommandRequest("ls", null, "nowhere", null))).reason())
        .contains("did not start", "nowhere");
    prompts.ask("run mkdir app; echo kept >'app/a $b'");

    AgentCommand command =
        prompts.run(
            new AgentCommandRequest(
                "sh", List.of("-c", "cat \"$0\"; rm \"$0\"", "a $b"), "app", null));
    assertThat(command.restored()).isTrue();
    assertThat(ended(command).stdout()).isEqualTo("kept\n");
    assertThat(prompts.ask("run ls app").stdout()).isEqualTo("a $b\n");
  }

  @Test
  void theCommandLinePassesOutputAndExitCodesThrough() {
    assertThat(cli("run echo hi >note; cat note", "send", "-").succeeded().stdout())
        .isEqualTo("hi\n");
    assertThat(cli("", "run", "--", "sh", "-c", "cat note; exit 7"))
        .extracting(Outcome::exitCode, Outcome::stdout)
        .containsExactly(7, "hi\n");
    assertThat(cli("", "send", "--timeout", "100ms", "run sleep 1000").exitCode()).isEqualTo(124);
    assertThat(cli("", "status").succeeded().stdout())
        .contains("custom", "timed_out", "run echo hi");
    assertThat(cli("", "reset", "--dry-run").succeeded().stdout()).contains("its snapshot");
  }

  private ApiKey key(Scope scope) {
    return cubby.client().createKey(new KeyRequest("someone", scope, project));
  }

  /** Returns once the agent has reached {@link #HOLD}. */
  private PromptResult begin(CubbyClient sender, String prompt) {
    String id = sender.prompts().submit(PromptRequest.of(prompt).withWait(Duration.ZERO)).execId();
    return patiently()
        .until(() -> prompts.await(id, Duration.ZERO), now -> now.stdout().contains("begun"));
  }

  private Execution ended(AgentCommand command) {
    SandboxClient sandbox = client.sandbox(command.sandboxId());
    Execution execution = sandbox.execution(command.execId()).await();
    assertThat(sandbox.status().status()).isEqualTo(SandboxStatus.TERMINATED);
    return execution;
  }

  private Outcome cli(String stdin, String... words) {
    ProcessBuilder command =
        Launcher.command(
            Stream.concat(Stream.of("prompt"), Stream.of(words)).toArray(String[]::new));
    command.environment().putAll(Map.of("CUBBY_URL", cubby.url(), "CUBBY_API_KEY", key));
    return Outcome.of(command, stdin);
  }
}
