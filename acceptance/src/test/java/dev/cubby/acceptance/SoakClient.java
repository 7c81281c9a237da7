package dev.cubby.acceptance;

import static dev.cubby.acceptance.SoakCalls.WAIT;
import static dev.cubby.acceptance.SoakCalls.comesUp;
import static dev.cubby.acceptance.SoakCalls.content;
import static dev.cubby.acceptance.SoakCalls.forget;
import static dev.cubby.acceptance.SoakCalls.once;
import static dev.cubby.acceptance.SoakCalls.persist;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Action;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.TakeoverRequest;
import dev.cubby.sdk.Workspace;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Does random work in sandboxes of its own, and holds Cubby to all that it acknowledged. */
final class SoakClient {
  private static final int MAX_KEPT = 3;

  private final CubbyClient cubby;
  private final SoakFronts fronts;
  private final String name;
  private final Random random;
  private final SoakImages images;
  private final boolean hasDesktop;
  private final Set<String> doubtful = new HashSet<>();
  private final SequencedMap<String, SoakFiles> snapshots = new LinkedHashMap<>();
  private final SequencedMap<String, String> artifacts = new LinkedHashMap<>();
  private final Map<String, String> reports = new HashMap<>();
  private SandboxClient sandbox;
  private SoakFiles files = new SoakFiles();
  private SoakFiles inWorkspace = new SoakFiles();
  private boolean usesWorkspace;
  private int words;
  private int operations;

  /**
   * @param hasDesktop whether it also uses the screen and the interpreter
   */
  SoakClient(SoakFronts fronts, TestRegistry registry, int number, long seed, boolean hasDesktop) {
    this.images = new SoakImages(fronts.cubby(), registry);
    this.hasDesktop = hasDesktop;
    this.cubby = fronts.cubby();
    this.fronts = fronts;
    this.name = "c" + number;
    this.random = new Random(seed * 1000 + number);
  }

  /** Returns how many operations it did. */
  int work(BooleanSupplier goOn) {
    List<Runnable> mix =
        List.of(
            this::command,
            hasDesktop ? this::cell : this::command,
            hasDesktop ? this::click : this::command,
            this::job,
            this::feed,
            this::background,
            this::build,
            this::upload,
            this::useSecret,
            this::configure,
            this::write,
            this::check,
            this::save,
            this::rewind,
            this::fork,
            this::export,
            this::report,
            this::rest,
            this::bringImage,
            this::commandOverMcp,
            this::attach,
            this::restrict,
            this::useKey,
            hasDesktop ? this::browse : this::write,
            hasDesktop ? this::takeOver : this::check,
            this::replace);
    persist(() -> cubby.workspaces().create(name));
    persist(() -> cubby.secrets().set(SecretRequest.of(secret(), "value-of-" + name)));
    start(fresh());
    for (; goOn.getAsBoolean(); operations++) {
      mix.get(random.nextInt(mix.size())).run();
    }
    return operations;
  }

  void checkAllAndDelete() {
    // Amid the faults, a call that never works would pass for one whose answers are lost.
    Stream.<Supplier<Boolean>>of(
            this::upload, this::commandOverMcp, this::attach, () -> !hasDesktop || cell())
        .forEach(call -> persist(call, acknowledged -> acknowledged));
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
    images.finish(word());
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

  private boolean commandOverMcp() {
    String word = word();
    return record(word, fronts.execOverMcp(id(), append(word)));
  }

  private boolean attach() {
    String word = word();
    return record(word, SoakFronts.execAttached(sandbox, append(word)));
  }

  private void restrict() {
    EgressRules rules = EgressRules.allowing(word() + ".example");
    persist(() -> sandbox.setEgress(rules));
    command();
    assertThat(persist(sandbox::egress).sandbox().allow()).isEqualTo(rules.allow());
  }

  private void useKey() {
    once(() -> cubby.createKey(new KeyRequest(word(), null, null)))
        .ifPresent(key -> {
          command();
          assertThat(persist(cubby::keys)).map(ApiKey::id).contains(key.id());
          forget(() -> cubby.revokeKey(key.id()));
          assertThat(persist(cubby::keys)).map(ApiKey::id).doesNotContain(key.id());
        });
  }

  private void browse() {
    persist(() -> fronts.connect(sandbox.screen().cdp()), connected -> connected);
  }

  private void takeOver() {
    String message = word();
    String takeover =
        persist(() -> sandbox.takeover(new TakeoverRequest(message, null, 0.0))).takeoverId();
    persist(() -> cubby.inbox().handBack(takeover, message));
    assertThat(persist(() -> cubby.inbox().takeover(takeover)).message()).isEqualTo(message);
  }

  private boolean cell() {
    String word = word();
    CellRequest request = CellRequest.of("import os; os.system('%s')".formatted(append(word)));
    return record(
        word,
        once(() -> sandbox.code().submit(request))
            .filter(cell -> "0".equals(cell.value()))
            .isPresent());
  }

  private void click() {
    Artifact picture = persist(() -> sandbox.screen().input(Action.click(9, 9))).artifact();
    assertThat(content(cubby, picture.id()))
        .hasSize((int) picture.size())
        .startsWith(0x89, 'P', 'N', 'G');
  }

  private void bringImage() {
    if (random.nextBoolean()) {
      images.load(word());
    } else {
      images.pull(word());
    }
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

  private boolean upload() {
    String word = word();
    URI link = URI.create(persist(() -> sandbox.files().uploadLink(word)).url());
    return record(word, fronts.sendToLink("PUT", link.getPath(), word + "\n"));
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
    files.check(id(), SoakCalls.output(sandbox, SoakFiles.READ), doubtful);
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
    SandboxClient fork =
        cubby.sandbox(persist(() -> sandbox.fork(request)).sandboxes().getFirst().id());
    if (comesUp(fork)) {
      stop();
      sandbox = fork;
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
    assertThat(content(cubby, artifact.getKey())).asString(UTF_8).isEqualTo(artifact.getValue());
    forget(() -> cubby.artifacts().delete(artifact.getKey()));
  }

  private void report() {
    String notes = word();
    persist(
        () -> sandbox.services().wire(ServiceRequest.named("web").port(8000).web(true).build()));
    Review review = persist(() -> sandbox.review(ReviewRequest.of(notes)));
    String answer =
        URI.create(review.shareUrl()).getPath().replace("/review/", "/v1/shared/") + "/answer";
    if (fronts.sendToLink(
        "POST", answer, "{\"verdict\": \"approved\", \"notes\": \"%s\"}".formatted(notes))) {
      reports.put(review.reviewId(), notes);
    }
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
      start(fresh());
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
    start(fresh().workspace(name));
    usesWorkspace = true;
  }

  static StartRequest.Builder desktop() {
    return StartRequest.builder().image("default").toolchains(List.of("jupyter"));
  }

  private StartRequest.Builder fresh() {
    return hasDesktop ? desktop() : StartRequest.builder();
  }

  private void start(StartRequest.Builder request) {
    sandbox =
        SoakCalls.start(
            cubby, request.size(hasDesktop ? 1 : 0.5).checkpoints(random.nextBoolean()));
  }

  private void stop() {
    SoakCalls.stop(sandbox);
    if (usesWorkspace) {
      inWorkspace = files;
      usesWorkspace = false;
    }
  }

  private boolean record(String word, boolean acknowledged) {
    if (acknowledged) {
      files = files.with(word);
    } else {
      doubtful.add(word);
    }
    return acknowledged;
  }

  private String id() {
    return persist(sandbox::status).id();
  }

  private String word() {
    return "word-%s-%d".formatted(name, ++words);
  }
}
