package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Does random work in sandboxes of its own, and holds Cubby to all that it acknowledged. */
final class SoakClient {
  private static final Duration PATIENCE = Duration.ofMinutes(4);
  private static final Duration WAIT = Duration.ofSeconds(30);
  private static final int MAX_KEPT = 3;

  /** Those after which a caller tries again. */
  private static final Set<ErrorCode> PASSING =
      Set.of(ErrorCode.UNAVAILABLE, ErrorCode.CONFLICT, ErrorCode.NO_CAPACITY);

  private final CubbyClient cubby;
  private final String url;
  private final String name;
  private final Random random;
  private final Set<String> doubtful = new HashSet<>();
  private final SequencedMap<String, SoakFiles> snapshots = new LinkedHashMap<>();
  private final SequencedMap<String, String> artifacts = new LinkedHashMap<>();
  private final Map<String, String> reports = new HashMap<>();
  private SandboxClient sandbox;
  private String id;
  private SoakFiles files = new SoakFiles();
  private SoakFiles inWorkspace = new SoakFiles();
  private boolean usesWorkspace;
  private int words;
  private int operations;

  SoakClient(CubbyClient cubby, String url, int number, long seed) {
    this.cubby = cubby;
    this.url = url;
    this.name = "c" + number;
    this.random = new Random(seed * 1000 + number);
  }

  /** Returns how many operations it did. */
  int work(BooleanSupplier goOn) {
    List<Runnable> mix =
        List.of(
            this::command,
            this::command,
            this::command,
            this::job,
            this::feed,
            this::background,
            this::build,
            this::upload,
            this::useSecret,
            this::configure,
            this::write,
            this::write,
            this::check,
            this::check,
            this::save,
            this::rewind,
            this::fork,
            this::export,
            this::report,
            this::rest,
            this::replace);
    persist(() -> cubby.workspaces().create(name));
    persist(() -> cubby.secrets().set(SecretRequest.of(secret(), "value-of-" + name)));
    start(StartRequest.builder());
    for (; goOn.getAsBoolean(); operations++) {
      mix.get(random.nextInt(mix.size())).run();
    }
    return operations;
  }

  void checkAllAndDelete() {
    check();
    stop();
    for (String snapshot : List.copyOf(snapshots.keySet())) {
      files = snapshots.get(snapshot);
      start(StartRequest.builder().snapshot(snapshot));
      check();
      stop();
      forget(() -> cubby.snapshots().delete(snapshot));
    }
    resumeWorkspace();
    check();
    stop();
    forget(() -> cubby.workspaces().delete(name));
    while (!artifacts.isEmpty()) {
      checkAndDeleteAnArtifact();
    }
    reports.forEach((review, notes) ->
        assertThat(
                persist(() ->
                        cubby
                            .inbox()
                            .report(cubby.inbox().awaitReview(review, Duration.ZERO).reportId()))
                    .notes())
            .isEqualTo(notes));
  }

  private void command() {
    runOnce(word -> sandbox.exec(ExecRequest.shell(append(word)).waitUpTo(WAIT).build()));
  }

  private void feed() {
    runOnce(word ->
        sandbox.exec(ExecRequest.shell("cat >> ledger").stdin(word + "\n").waitUpTo(WAIT).build()));
  }

  private void background() {
    runOnce(word -> {
      ProcessClient process =
          sandbox.process(
              sandbox
                  .exec(ExecRequest.shell("sleep 1; " + append(word)).background(true).build())
                  .execId());
      return persist(() -> process.await(WAIT), result -> !result.stillRunning());
    });
  }

  private void build() {
    runOnce(word ->
        sandbox.build(
            BuildRequest.shell("date > built; " + append(word))
                .out("built")
                .waitUpTo(WAIT)
                .build()));
  }

  /** Sent once, since nothing would tell a repeat from a new command. */
  private void runOnce(Function<String, ExecResult> appending) {
    String word = word();
    record(
        word,
        once(() -> appending.apply(word))
            .filter(result -> Objects.equals(result.exitCode(), 0))
            .isPresent());
  }

  private static String append(String word) {
    return "echo %s >> ledger".formatted(word);
  }

  private void upload() {
    String word = word();
    URI link = URI.create(persist(() -> sandbox.files().uploadLink(word)).url());
    record(word, isTaken("PUT", link.getPath(), word + "\n"));
  }

  private void useSecret() {
    persist(() -> sandbox.inject(List.of(secret())));
    ExecRequest compare =
        ExecRequest.shell("test $%s = value-of-%s".formatted(secret(), name))
            .waitUpTo(WAIT)
            .build();
    assertThat(
            persist(() -> sandbox.exec(compare), result -> result.status() == ProcessStatus.EXITED)
                .exitCode())
        .isZero();
  }

  private String secret() {
    return name.toUpperCase(Locale.ROOT);
  }

  private void configure() {
    persist(() -> sandbox.renew(RenewRequest.of(Duration.ofDays(1), null)));
    ExposedPort exposed = persist(() -> sandbox.ports().expose(9000));
    assertThat(persist(sandbox::status).expiresAt()).isNotNull();
    assertThat(persist(sandbox.ports()::list))
        .map(ExposedPort::hostPort)
        .contains(exposed.hostPort());
    forget(() -> sandbox.ports().delete(9000));
  }

  /** Sent until it is answered, which its key makes safe. */
  private void job() {
    String word = word();
    ExecuteRequest request =
        ExecuteRequest.program("sh", "-c", append(word)).key(word).waitUpTo(WAIT).build();
    Execution ended =
        persist(() -> sandbox.execute(request), execution -> execution.state().isFinal());
    record(word, ended.state() == Execution.State.SUCCEEDED);
  }

  private void write() {
    String word = word();
    persist(() -> sandbox.files().write(word, (word + "\n").getBytes(UTF_8)));
    record(word, true);
  }

  private void check() {
    ExecRequest read = ExecRequest.shell(SoakFiles.READ).waitUpTo(WAIT).build();
    files.check(
        id,
        persist(() -> sandbox.exec(read), result -> Objects.equals(result.exitCode(), 0)).stdout(),
        doubtful);
  }

  private void save() {
    String snapshot = word();
    once(() -> sandbox.save(snapshot))
        .filter(SaveResult::ready)
        .ifPresent(_ -> snapshots.put(snapshot, files));
    if (snapshots.size() > MAX_KEPT) {
      String oldest = snapshots.pollFirstEntry().getKey();
      forget(() -> cubby.snapshots().delete(oldest));
    }
  }

  private void rewind() {
    SoakFiles saved = files;
    String snapshot = word();
    if (once(() -> sandbox.save(snapshot)).filter(SaveResult::ready).isPresent()) {
      command();
      persist(() -> sandbox.rewind(snapshot));
      files = saved;
      check();
      forget(() -> cubby.snapshots().delete(snapshot));
    }
  }

  private void fork() {
    ForkRequest request = new ForkRequest(null, 1, word(), 0.0);
    String fork = persist(() -> sandbox.fork(request)).sandboxes().getFirst().id();
    if (comesUp(fork)) {
      stop();
      use(fork);
      check();
    }
  }

  private void export() {
    String word = word();
    persist(() -> sandbox.files().write("/tmp/" + word, word.getBytes(UTF_8)));
    artifacts.put(persist(() -> sandbox.files().export("/tmp/" + word)).id(), word);
    if (artifacts.size() > MAX_KEPT) {
      checkAndDeleteAnArtifact();
    }
  }

  private void checkAndDeleteAnArtifact() {
    Map.Entry<String, String> artifact = artifacts.pollFirstEntry();
    assertThat(persist(() -> read(cubby.artifacts().open(artifact.getKey())), Optional::isPresent))
        .hasValue(artifact.getValue());
    forget(() -> cubby.artifacts().delete(artifact.getKey()));
  }

  private void report() {
    String notes = word();
    persist(
        () -> sandbox.services().wire(ServiceRequest.named("web").port(8000).web(true).build()));
    Review review = persist(() -> sandbox.review(ReviewRequest.of(notes)));
    String answer =
        URI.create(review.shareUrl()).getPath().replace("/review/", "/v1/shared/") + "/answer";
    if (isTaken(
        "POST", answer, "{\"verdict\": \"approved\", \"notes\": \"%s\"}".formatted(notes))) {
      reports.put(review.reviewId(), notes);
    }
  }

  /** Sends to a link, once. */
  private boolean isTaken(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .timeout(PATIENCE)
            .build();
    return Visitor.HTTP
        .sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .handle((reply, _) -> reply != null && reply.statusCode() / 100 == 2)
        .join();
  }

  private void rest() {
    var _ = once(random.nextBoolean() ? sandbox::freeze : sandbox::park);
  }

  private void replace() {
    check();
    stop();
    if (random.nextBoolean()) {
      resumeWorkspace();
    } else if (!snapshots.isEmpty() && random.nextBoolean()) {
      files = snapshots.lastEntry().getValue();
      start(StartRequest.builder().snapshot(snapshots.lastEntry().getKey()));
    } else {
      files = new SoakFiles();
      start(StartRequest.builder());
    }
    check();
  }

  private void resumeWorkspace() {
    if (random.nextInt(4) == 0) {
      var _ = once(() -> cubby.workspaces().archive(name, WAIT));
      persist(
          () -> cubby.workspaces().restore(name, WAIT),
          now -> now.status() == Workspace.Status.RETAINED);
    }
    files = inWorkspace;
    start(StartRequest.builder().workspace(name));
    usesWorkspace = true;
  }

  /** A start may fail, if it says so. One that has been ready may not. */
  private void start(StartRequest.Builder builder) {
    Supplier<String> attempt =
        () -> {
          StartRequest request =
              builder
                  .key(word())
                  .size(0.5)
                  .checkpoints(random.nextBoolean())
                  .waitUpTo(Duration.ZERO)
                  .build();
          return persist(() -> cubby.start(request)).id();
        };
    use(persist(attempt, this::comesUp));
  }

  private boolean comesUp(String started) {
    return !persist(
            cubby.sandbox(started)::status,
            now -> !Set.of(SandboxStatus.QUEUED, SandboxStatus.STARTING).contains(now.status()))
        .status()
        .isFinal();
  }

  private void use(String started) {
    id = started;
    sandbox = cubby.sandbox(started);
  }

  private void stop() {
    assertThat(persist(sandbox::stop, stopped -> stopped.status().isFinal()).status())
        .isEqualTo(SandboxStatus.TERMINATED);
    if (usesWorkspace) {
      inWorkspace = files;
      usesWorkspace = false;
    }
  }

  private void record(String word, boolean acknowledged) {
    if (acknowledged) {
      files = files.with(word);
    } else {
      doubtful.add(word);
    }
  }

  private String word() {
    return "word-%s-%d".formatted(name, ++words);
  }

  private static Optional<String> read(InputStream download) {
    try (download) {
      return Optional.of(new String(download.readAllBytes(), UTF_8));
    } catch (IOException cut) {
      return Optional.empty();
    }
  }

  /** Deletes something, which a try whose answer was lost may have done. */
  private static void forget(Supplier<Removal> deletion) {
    try {
      persist(deletion);
    } catch (CubbyException e) {
      assertThat(e.code()).as(e::getMessage).isEqualTo(ErrorCode.NOT_FOUND);
    }
  }

  private static <T> Optional<T> once(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (CubbyException e) {
      if (PASSING.contains(e.code())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static <T> T persist(Supplier<T> call) {
    return persist(call, _ -> true);
  }

  private static <T> T persist(Supplier<T> call, Predicate<T> done) {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .atMost(PATIENCE)
        .ignoreExceptionsMatching(
            failure -> failure instanceof CubbyException e && PASSING.contains(e.code()))
        .until(call::get, done);
  }
}
