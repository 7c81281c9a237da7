package dev.cubby.core.screen;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.artifact.Picture;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ScreenInputRequest;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.ShotRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What callers can do with a sandbox's screen. Each call is a step, and wakes the sandbox. */
public final class Screens {
  /** For the actions of one call, which leaves time for its picture within what clients wait. */
  private static final Duration INPUT_TIME = Duration.ofSeconds(30);

  private final Context context;
  private final Sandboxes sandboxes;
  private final Artifacts artifacts;
  private final Thumbnails thumbnails;
  private final Turns turns;

  /** A shot, and a copy of its picture that a model can be shown, if that was asked for. */
  public record Taken(Shot shot, Optional<Picture> picture) {}

  public Screens(Context context, Sandboxes sandboxes, Artifacts artifacts, Thumbnails thumbnails) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.artifacts = artifacts;
    this.thumbnails = thumbnails;
    this.turns = new Turns(context);
  }

  /** Begins to start the browser of a sandbox whose profile has one running. */
  public static void prepare(Context context, SandboxRow sandbox) {
    if (sandbox.rules().isBrowser()) {
      Running.of(context, sandbox)
          .ifPresent(running ->
              context.background().execute(() -> new Browser(Desk.in(running, context)).start()));
    }
  }

  /** {@code pictureBytes} bounds the copy for a model; 0 makes none. */
  public Taken shot(Caller caller, String reference, ShotRequest request, int pictureBytes) {
    ShotOrder order = ShotOrder.of(request, () -> sandboxes.services(caller, reference));
    Desk desk = Desk.in(sandboxes.use(caller, reference), context);
    // Only looking at the screen disturbs no other job.
    boolean looks = !order.isOfPage() && order.width() == null && order.height() == null;
    String summary =
        request.record() == null
            ? order.summary()
            : request.record() == ShotRequest.Recording.START
                ? "Start recording"
                : "Stop recording";
    try (Turns.Turn _ =
        looks ? () -> {} : turns.takeIfExclusive(desk.sandbox().row(), "a screenshot")) {
      return asStep(
          caller,
          desk,
          new NewStep(NewStep.Kind.SHOT, caller.name(), summary, null, null, order.url() == null),
          step -> {
            if (!looks && !order.isOfPage()) {
              resize(new Display(desk), order);
            }
            return new Camera(desk, artifacts, caller, context.vault().mask(caller.project()))
                .take(order, record(caller, desk, request, step), pictureBytes);
          });
    }
  }

  /** Loads a preview's URL, or any other, in the sandbox's browser. Returns what went wrong. */
  public Optional<String> show(Caller caller, String reference, String url) {
    ShotOrder order =
        ShotOrder.of(
            ShotRequest.builder().url(url).build(), () -> sandboxes.services(caller, reference));
    Desk desk = Desk.in(sandboxes.use(caller, reference), context);
    String file = Desk.scratch(".png");
    try (Turns.Turn _ = turns.takeIfExclusive(desk.sandbox().row(), "opening a page")) {
      return Optional.ofNullable(new Browser(desk).capture(order, file).problem())
          .map(problem -> Texts.abbreviate(problem, 400));
    } finally {
      desk.discard(file);
    }
  }

  /** Does the actions, none of them if one is faulty, and then takes a picture of the screen. */
  public Taken input(
      Caller caller, String reference, ScreenInputRequest request, int pictureBytes) {
    Gestures.checkLimits(request.actions());
    Desk desk = Desk.in(sandboxes.use(caller, reference), context);
    Gestures gestures = Gestures.of(request.actions(), new Display(desk).size());
    try (Turns.Turn _ = turns.takeIfExclusive(desk.sandbox().row(), "input to its screen")) {
      return asStep(
          caller,
          desk,
          NewStep.begun(NewStep.Kind.INPUT, caller.name(), gestures.summary()),
          step -> {
            Camera.Extras extras = new Camera.Extras(step, perform(desk, gestures), null, null);
            try {
              return new Camera(desk, artifacts, caller, context.vault().mask(caller.project()))
                  .take(ShotOrder.ofScreen(), extras, pictureBytes);
            } catch (CubbyException e) {
              throw new CubbyException(
                  e.code(),
                  "The actions were done, and only the picture after them failed. "
                      + e.getMessage(),
                  "Do not repeat the actions. Take a screenshot to see what they did.",
                  e);
            }
          });
    }
  }

  /** Returns what to say if they were not all done. */
  private static @Nullable String perform(Desk desk, Gestures gestures) {
    long deadline = System.nanoTime() + INPUT_TIME.toNanos();
    int number = 0;
    for (List<List<String>> action : gestures.commands()) {
      number++;
      for (List<String> command : action) {
        Duration left = Duration.ofNanos(deadline - System.nanoTime());
        Desk.Outcome outcome = left.toMillis() > 0 ? desk.attempt(left, command) : null;
        if (outcome == null || !outcome.succeeded()) {
          Gestures.RELEASE.forEach(release -> desk.attempt(Desk.QUICK, release));
          return "Action %d is not done or not whole: %s. Those before it are done, and no later one is."
              .formatted(number, outcome == null ? "time ran out" : outcome.why());
        }
      }
    }
    new Display(desk).settle();
    return null;
  }

  private static void resize(Display display, ShotOrder order) {
    Size now = display.size();
    Size wanted =
        new Size(
            requireNonNullElse(order.width(), now.width()),
            requireNonNullElse(order.height(), now.height()));
    if (!wanted.equals(now)) {
      display.resize(wanted);
    }
  }

  private Camera.Extras record(Caller caller, Desk desk, ShotRequest request, StepId step) {
    Recorder recorder = new Recorder(desk);
    return switch (request.record()) {
      case null -> new Camera.Extras(step, null, null, null);
      case START ->
          new Camera.Extras(
              step,
              null,
              recorder.start()
                  ? "Recording until record: stop."
                  : "A recording had begun before; record: stop gives it.",
              null);
      case STOP ->
          new Camera.Extras(
              step,
              null,
              null,
              recorder.stop(content ->
                  artifacts.keep(
                      caller, desk.sandbox().row(), "recording.mp4", "video/mp4", content)));
    };
  }

  private Taken asStep(Caller caller, Desk desk, NewStep what, Function<StepId, Taken> work) {
    SandboxRow sandbox = desk.sandbox().row();
    StepId step =
        context
            .store()
            .write(db -> {
              SandboxTable.touch(db, sandbox.id(), caller, context.now());
              return StepTable.add(db, sandbox.id(), what, context.now()).id();
            });
    Taken taken = null;
    try {
      taken = work.apply(step);
      return taken;
    } finally {
      boolean ok = taken != null && taken.shot().ok();
      context
          .store()
          .settle(db -> {
            SandboxTable.touch(db, sandbox.id(), context.now());
            StepTable.finish(db, step, ok);
          });
      context.hints().changed(StepDisks.DUE);
      thumbnails.now(sandbox, step);
    }
  }
}
