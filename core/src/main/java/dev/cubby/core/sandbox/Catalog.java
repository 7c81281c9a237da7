package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.text.Names;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what callers ask for into orders. */
final class Catalog {
  private static final List<Double> SIZES = List.of(0.5, 1.0, 2.0, 4.0);
  private static final long MIN_MEMORY_MIB = 32;
  private static final int MAX_TOOLCHAINS = 16;

  private final Machine machine;
  private final Settings settings;
  private final ImageSource images;
  private final NamedSnapshots snapshots;
  private final Isolations isolations;
  private volatile @Nullable Capacity capacity;

  Catalog(Context context, Machine machine, ImageSource images) {
    this.machine = machine;
    this.settings = context.settings();
    this.images = images;
    this.snapshots = new NamedSnapshots(context);
    this.isolations = new Isolations(context.store(), machine.runtime());
  }

  /** Asked for once, since a machine keeps its size while the server runs. */
  Capacity capacity() {
    Capacity known = capacity;
    if (known == null) {
      known = machine.runtime().capacity();
      capacity = known;
    }
    return known;
  }

  Order order(Caller caller, StartRequest request, Wiring.Asked wiring) {
    Rules rules = Rules.of(request);
    return new Order(
        Names.check("name", request.name()),
        goal(request),
        rules.isBrowser()
            ? browserResources(request)
            : resources(request.size(), request.memoryMiB()),
        isolations.asked(caller.project(), request.isolation(), toolchains(request)),
        rules,
        source(caller, request, rules),
        null,
        workspace(request),
        wiring.env(),
        wiring.fitting(),
        Objects.equals(request.checkpoints(), true)
            && !machine.has(Limitation.NO_AUTOMATIC_CHECKPOINTS),
        lifetime(request),
        idleTimeout(request),
        key(caller, request));
  }

  static @Nullable IdempotencyKey key(Caller caller, StartRequest request) {
    return IdempotencyKey.of(caller.project(), request.key(), request);
  }

  Sandbox.Resources resources(@Nullable Double chosen, @Nullable Long memoryMiB) {
    double size = requireNonNullElse(chosen, 1.0);
    if (!SIZES.contains(size)) {
      throw CubbyException.invalid("There is no size %s.".formatted(size), "Use 0.5, 1, 2 or 4.");
    }
    long most = memoryMiB(SIZES.getLast());
    if (memoryMiB != null && (memoryMiB < MIN_MEMORY_MIB || memoryMiB > most)) {
      throw CubbyException.invalid(
          "A sandbox cannot have %d MiB of memory here.".formatted(memoryMiB),
          "Ask for between %d and %d MiB.".formatted(MIN_MEMORY_MIB, most));
    }
    return new Sandbox.Resources(
        size,
        Math.min(settings.get(Settings.SIZE_CPUS) * size * 2, capacity().cpus()),
        requireNonNullElse(memoryMiB, memoryMiB(size)),
        settings.get(Settings.DISK) >> 20,
        settings.get(Settings.PROCESSES));
  }

  static @Nullable String goal(StartRequest request) {
    return Texts.label("goal", request.goal(), 2000);
  }

  /** What a start asks of the sandbox that stands in for it. */
  static RenewRequest renewal(StartRequest request) {
    return new RenewRequest(request.ttlSeconds(), request.idleTimeoutMin(), request.idleSeconds());
  }

  /** Null if the request keeps it, or removes it. */
  static @Nullable Duration idleTimeout(RenewRequest request) {
    requireOneIdleTimeout(request.idleSeconds(), request.idleTimeoutMin());
    return request.idleSeconds() == null
        ? Times.limit("idleTimeoutMin", request.idleTimeoutMin(), Duration.ofMinutes(1))
        : Times.limit("idleSeconds", request.idleSeconds(), Duration.ofSeconds(1));
  }

  private static @Nullable Duration lifetime(StartRequest request) {
    return deadline(request, "ttlSeconds", request.ttlSeconds(), Duration.ofSeconds(1));
  }

  /** An agent removes a deadline with 0. From an application, 0 is more likely a mistake. */
  private static @Nullable Duration deadline(
      StartRequest request, String field, @Nullable Number count, Duration unit) {
    return Rules.of(request).isBrowser()
        ? Times.deadline(field, count, unit)
        : Times.limit(field, count, unit);
  }

  private static @Nullable Duration idleTimeout(StartRequest request) {
    requireOneIdleTimeout(request.idleSeconds(), request.idleTimeoutMin());
    return request.idleSeconds() == null
        ? deadline(request, "idleTimeoutMin", request.idleTimeoutMin(), Duration.ofMinutes(1))
        : Times.deadline("idleSeconds", request.idleSeconds(), Duration.ofSeconds(1));
  }

  private static void requireOneIdleTimeout(@Nullable Long seconds, @Nullable Double minutes) {
    if (seconds != null && minutes != null) {
      throw CubbyException.invalid(
          "idleSeconds and idleTimeoutMin set the same thing.", "Pass only one of them.");
    }
  }

  private Sandbox.Resources browserResources(StartRequest request) {
    if (request.size() != null || request.memoryMiB() != null) {
      throw CubbyException.invalid(
          "The owner sets the size of browser sandboxes.",
          "Leave out size and memoryMiB, or take the standard profile, which can run executions"
              + " too.");
    }
    return new Sandbox.Resources(
        SIZES.getFirst(),
        Math.min(settings.get(Settings.BROWSER_CPUS), capacity().cpus()),
        Math.min(settings.get(Settings.BROWSER_MEMORY), capacity().memoryBytes()) >> 20,
        (settings.get(Settings.BROWSER_FILES) + settings.get(Settings.BROWSER_STATE)) >> 20,
        settings.get(Settings.BROWSER_PROCESSES));
  }

  private long memoryMiB(double size) {
    return Math.min(settings.get(Settings.SIZE_MEMORY) * (int) (size * 2), capacity().memoryBytes())
        >> 20;
  }

  private Order.Source source(Caller caller, StartRequest request, Rules rules) {
    String image = Texts.label("image", request.image(), 300);
    String saved = Texts.label("snapshot", request.snapshot(), 100);
    List<String> toolchains = toolchains(request);
    boolean chosen = image != null || !toolchains.isEmpty();
    if (saved != null && chosen) {
      throw CubbyException.invalid(
          "A snapshot brings its own image and toolchains.",
          "Pass snapshot alone, or leave it out.");
    }
    if (saved != null) {
      SnapshotRow snapshot = snapshots.find(caller, saved);
      return Order.Source.of(snapshot.image(), snapshot.id(), "Start from the snapshot " + saved);
    }
    ImageSource.Wish wish =
        new ImageSource.Wish(
            requireNonNullElse(image, rules.isBrowser() ? "default" : settings.get(Settings.IMAGE)),
            toolchains);
    return new Order.Source(
        wish,
        images.atHand(caller.project(), wish).orElse(null),
        null,
        chosen,
        "Start from "
            + wish.name()
            + (toolchains.isEmpty() ? "" : " with " + String.join(", ", toolchains)));
  }

  private static List<String> toolchains(StartRequest request) {
    List<String> typed = requireNonNullElse(request.toolchains(), List.of());
    if (typed.size() > MAX_TOOLCHAINS) {
      throw CubbyException.invalid(
          "That is more than %d toolchains.".formatted(MAX_TOOLCHAINS), "Ask for fewer.");
    }
    return typed.stream()
        .flatMap(name -> Stream.ofNullable(Texts.label("A toolchain's name", name, 100)))
        .map(name -> name.toLowerCase(Locale.ROOT))
        .distinct()
        .sorted()
        .toList();
  }

  private static @Nullable String workspace(StartRequest request) {
    String typed = Texts.label("workspace", request.workspace(), 100);
    return typed != null && Ids.isValid(WorkspaceId.PREFIX, typed)
        ? typed
        : Names.check("workspace", typed);
  }
}
