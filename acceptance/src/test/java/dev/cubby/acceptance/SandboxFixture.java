package dev.cubby.acceptance;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputPage;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a fresh sandbox of the smallest size on the shared installation. */
@ExtendWith(SharedInstallation.class)
abstract class SandboxFixture {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private final List<String> started = new CopyOnWriteArrayList<>();
  TestInstallation cubby;
  String id;

  @BeforeEach
  void startSandbox(TestInstallation shared) {
    cubby = shared;
    id = start(request());
  }

  /** What each test's first sandbox is started with. */
  StartRequest.Builder request() {
    WithIsolation isolation = getClass().getNestHost().getAnnotation(WithIsolation.class);
    return isolation == null
        ? StartRequest.builder()
        : StartRequest.builder().isolation(isolation.value());
  }

  @AfterEach
  void stopSandboxes() {
    started.forEach(each -> assertThat(sandbox(each).stop().status().isFinal()).isTrue());
  }

  /** Starts one more sandbox, which is stopped after the test. */
  String start(StartRequest.Builder request) {
    return adopt(cubby.client().start(request.size(0.5).build()).id());
  }

  /** Has a sandbox that was started in some other way stopped after the test. */
  String adopt(String another) {
    started.add(another);
    return another;
  }

  SandboxClient sandbox() {
    return sandbox(id);
  }

  SandboxClient sandbox(String which) {
    return cubby.client().sandbox(which);
  }

  /** Whether the server declares this limitation. */
  boolean has(String limitation) {
    return requireNonNullElse(sandbox().status().limitations(), List.<Sandbox.Limitation>of())
        .stream()
        .anyMatch(each -> each.name().equals(limitation));
  }

  ExecResult exec(ExecRequest.Builder request) {
    return sandbox().exec(request.build());
  }

  /** The output of a command that must succeed. */
  String run(String cmd) {
    return runIn(id, cmd);
  }

  String runIn(String which, String cmd) {
    return succeeded(sandbox(which).exec(ExecRequest.shell(cmd).waitUpTo(PATIENCE).build()))
        .stdout();
  }

  static ExecResult succeeded(ExecResult result) {
    assertThat(result.exitCode()).as("the exit code of %s", result).isZero();
    return result;
  }

  /** A command's whole stdout, read page by page. */
  String pagedStdout(String execId) {
    StringBuilder text = new StringBuilder();
    OutputPage page = null;
    do {
      page = sandbox().process(execId).output(page == null ? null : page.cursor(), Duration.ZERO);
      text.append(page.stdout());
    } while (page.more());
    return text.toString();
  }

  /** Waits as long as a busy machine may need. */
  static ConditionFactory patiently() {
    return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(25));
  }

  static Problem refusal(ThrowingCallable call) {
    CubbyException refused = catchThrowableOfType(CubbyException.class, call);
    assertThat(refused).as("a refusal").isNotNull();
    return refused.problem();
  }

  /** What {@code seq first last} prints. */
  static String numbers(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(number -> number + "\n")
        .collect(Collectors.joining());
  }
}
