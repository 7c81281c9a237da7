package dev.cubby.core.template;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.image.Pulls;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees one build through: from its deepest cached step, in an ordinary sandbox of the project. */
final class BuildRun implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(BuildRun.class);

  /** E2B's own image, for which Cubby's stands in. */
  private static final Pattern THEIR_BASE = Pattern.compile("(docker\\.io/)?e2bdev/base(:latest)?");

  private static final Duration BEAT = Duration.ofSeconds(2);

  private final Context context;
  private final TemplateBuilds.Needs needs;
  private final Caller caller;
  private final TemplateRow template;
  private final TemplateBuild build;
  private final Definition definition;
  private final Layers layers;
  private final BuildLog log;
  private String step = "base";
  private String progress = "";
  private @Nullable SandboxId sandbox;

  /** What the first step builds on. {@code image} is null unless that must be prepared. */
  private record Base(Blueprint blueprint, @Nullable String image, String layer) {}

  BuildRun(
      Context context,
      TemplateBuilds.Needs needs,
      Caller caller,
      TemplateRow template,
      TemplateBuild build,
      Definition definition) {
    this.context = context;
    this.needs = needs;
    this.caller = caller;
    this.template = template;
    this.build = build;
    this.definition = definition;
    this.layers = new Layers(context);
    this.log = new BuildLog(context, caller.project(), build.id());
  }

  @Override
  public void run() {
    try {
      build();
    } catch (CubbyException e) {
      fail(e.problem().message() + " " + e.next());
    } catch (RuntimeException e) {
      LOG.error("The build {} failed", build.id(), e);
      fail("Cubby failed; the server's log says why.");
    }
  }

  private void build() {
    List<Definition.Instruction> instructions = definition.instructions();
    Base base = base();
    List<String> names = new ArrayList<>(List.of(base.layer()));
    instructions.forEach(each ->
        names.add(
            Layers.name(
                names.getLast(),
                List.of(each.kind(), each.args(), String.valueOf(each.filesHash())))));

    // The base is step 0.
    int done =
        definition.force()
            ? -1
            : (int) instructions.stream().takeWhile(each -> !each.force()).count();
    Optional<Layers.Layer> cached = Optional.empty();
    for (; done >= 0; done--) {
      cached = layers.find(caller.project(), names.get(done));
      if (cached.isPresent()) {
        break;
      }
    }
    SandboxId builder = start(base, cached);
    Workbench bench = new Workbench(needs, caller, builder, log);
    Stage stage = cached.map(Layers.Layer::stage).orElse(base.blueprint().stage());
    if (cached.isEmpty() && base.image() != null) {
      bench.prepare();
      cache(builder, base.layer(), stage);
    }
    for (int number = 1; number <= instructions.size(); number++) {
      Definition.Instruction instruction = instructions.get(number - 1);
      step = Integer.toString(number);
      log.say(
          BuildLog.Level.INFO,
          "%s[builder %d/%d] %s"
              .formatted(
                  number <= done ? "CACHED " : "",
                  number,
                  instructions.size(),
                  brief(instruction)));
      if (number > done) {
        stage = bench.apply(instruction, stage);
        if (instruction.kind() == Definition.Kind.RUN
            || instruction.kind() == Definition.Kind.COPY) {
          cache(builder, names.get(number), stage);
        }
      }
    }
    finish(base.blueprint(), builder, bench, stage);
  }

  private Base base() {
    String image = definition.image();
    boolean theirs = image == null || THEIR_BASE.matcher(image.strip()).matches();
    Blueprint below =
        needs
            .templates()
            .resolve(caller, requireNonNullElse(definition.template(), Templates.BASE));
    TemplateBuild.Terms terms = build.terms();
    Blueprint sized =
        new Blueprint(
            below.templateId(),
            below.name(),
            below.snapshot(),
            below.toolchains(),
            terms.cpus(),
            terms.memoryMiB(),
            below.env(),
            below.user(),
            below.directory(),
            below.startup());
    log.say(
        BuildLog.Level.INFO,
        theirs
            ? "[base] FROM TEMPLATE " + requireNonNullElse(below.name(), below.templateId())
            : "[base] FROM " + image);
    if (below.snapshot() != null) {
      return new Base(sized, null, Layers.name(below.snapshot(), ""));
    }
    String name = theirs ? context.settings().get(Settings.IMAGE) : requireNonNull(image).strip();
    // Without its login, a start could not pull it; and only a pull sees that a tag has moved.
    if (!theirs
        && (definition.login() != null || definition.force())
        && !needs.images().comesWithCubby(name)) {
      pull(name);
    }
    Image obtained = needs.images().obtain(caller.project(), name, this::report);
    return new Base(
        sized,
        name,
        Layers.name(obtained.digest().value(), List.of(below.toolchains(), Workbench.version())));
  }

  private void pull(String name) {
    Pulls pulls = needs.images().pulls();
    ImagePull pull = pulls.pull(caller, new ImagePullRequest(name, definition.login(), 0.0));
    while (pull.image() == null) {
      report("Pulling %s: %s.".formatted(name, Texts.bytes(pull.doneBytes())));
      pull = pulls.await(caller, pull.id(), (double) BEAT.toSeconds());
    }
  }

  private SandboxId start(Base base, Optional<Layers.Layer> cached) {
    StartRequest.Builder start =
        base.blueprint()
            .start(context.settings())
            .image(base.image())
            .goal("Build the template " + template.reference())
            .ttl(context.settings().get(Settings.TEMPLATE_TIMEOUT));
    cached.ifPresent(
        layer -> start.snapshot(layer.snapshot().value()).image(null).toolchains(List.of()));
    SandboxId id =
        needs
            .sandboxes()
            .begin(
                caller,
                start.build(),
                (db, made) -> TemplateTable.setBuilder(db, build.id(), made));
    sandbox = id;
    log.say(BuildLog.Level.INFO, "Building in " + DashboardUrls.sandbox(context.settings(), id));
    SandboxRow row = needs.sandboxes().find(caller, id.value());
    while (row.status() != SandboxStatus.READY) {
      Optional.ofNullable(row.reason()).ifPresent(this::report);
      row = needs.sandboxes().awaitReady(caller, row, BEAT);
    }
    return id;
  }

  /** The disk is saved before the start command is tried, which may leave locks and sockets. */
  private void finish(Blueprint below, SandboxId builder, Workbench bench, Stage stage) {
    step = "finalize";
    log.say(BuildLog.Level.INFO, "[finalize] Saving the template");
    SnapshotId snapshot = saveMakingRoom(builder);
    Blueprint.Startup startup = definition.startupOver(below.startup());
    try {
      if (startup != null) {
        log.say(
            BuildLog.Level.INFO,
            "[finalize] Trying the start command, which each sandbox will run");
      }
      bench.start(
          stage,
          startup == null ? null : startup.command(),
          startup == null ? definition.readyCommand() : startup.readyCommand());
      log.say(BuildLog.Level.INFO, "Build finished");
      stop();
    } catch (RuntimeException e) {
      needs.templates().release(snapshot);
      throw e;
    }
    needs
        .templates()
        .publish(template, build, below.saved(template, snapshot.value(), stage, startup));
  }

  private SnapshotId saveMakingRoom(SandboxId builder) {
    String name = Templates.snapshotName(template, build);
    try {
      return needs.templates().snapshot(caller, builder, name);
    } catch (CubbyException e) {
      if (e.code() != ErrorCode.NO_CAPACITY) {
        throw e;
      }
      layers.clear(caller.project());
      return needs.templates().snapshot(caller, builder, name);
    }
  }

  private void cache(SandboxId builder, String name, Stage stage) {
    try {
      layers.expect(caller.project(), name, stage);
      var _ = needs.templates().snapshot(caller, builder, name);
    } catch (CubbyException e) {
      log.say(BuildLog.Level.WARN, "That step is not cached. " + e.problem().message());
    }
  }

  /** Masked first, so that the cut parts no secret. */
  private String brief(Definition.Instruction instruction) {
    return Texts.abbreviate(
        context.vault().mask(caller.project()).apply(instruction.describe()), 300);
  }

  private void report(String words) {
    if (!words.equals(progress)) {
      progress = words;
      log.say(BuildLog.Level.INFO, words);
    }
  }

  private void fail(String reason) {
    if (Thread.currentThread().isInterrupted()) {
      return; // The server is ending, and the next one says so.
    }
    String what =
        step.matches("\\d+")
            ? "Step %s, %s, failed. "
                .formatted(step, brief(definition.instructions().get(Integer.parseInt(step) - 1)))
            : "";
    String message = context.vault().mask(caller.project()).apply(what + reason);
    try {
      stop();
      log.say(BuildLog.Level.ERROR, message);
    } finally {
      context
          .store()
          .settle(
              db -> TemplateTable.fail(db, build.id(), new TemplateBuild.Failure(step, message)));
    }
  }

  private void stop() {
    if (sandbox != null) {
      needs.sandboxes().terminate(sandbox, "The template's build is over.");
    }
  }
}
