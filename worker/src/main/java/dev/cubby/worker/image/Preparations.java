package dev.cubby.worker.image;

import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Image;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prepares built-in images in the background, so that the worker serves meanwhile. */
final class Preparations {
  private static final Logger LOG = LoggerFactory.getLogger(Preparations.class);

  private final ImageStore store;
  private final Map<BuiltIn, AbsentImage> attempts = new ConcurrentHashMap<>();
  private final Map<BuiltIn, Runnable> followUps = new ConcurrentHashMap<>();
  private final Lock turn = new ReentrantLock(true);

  Preparations(ImageStore store) {
    this.store = store;
  }

  List<AbsentImage> absent() {
    // Before the list, or one that is finished in between would seem never to have been begun.
    Map<BuiltIn, AbsentImage> known = Map.copyOf(attempts);
    List<String> present = store.list().stream().map(Image::name).toList();
    return Stream.of(BuiltIn.values())
        .filter(image -> !present.contains(Json.name(image)))
        .map(image -> known.getOrDefault(image, new AbsentImage(Json.name(image), null, null)))
        .toList();
  }

  /** Runs {@code then} once this attempt or a later one succeeds. */
  void begin(BuiltIn image, Runnable then) {
    followUps.put(image, then);
    begin(image);
  }

  synchronized void begin(BuiltIn image) {
    AbsentImage last = attempts.get(image);
    if (last == null || last.failure() != null) {
      attempts.put(image, new AbsentImage(Json.name(image), "Waiting to be built.", null));
      Thread.ofPlatform().name("image").daemon().start(() -> attempt(image));
    }
  }

  private void attempt(BuiltIn image) {
    turn.lock();
    try {
      image.ensure(store, line -> report(image, line));
      followUps.getOrDefault(image, () -> {}).run();
    } catch (CubbyException e) {
      fail(image, e.problem());
    } catch (RuntimeException e) {
      LOG.error("Could not prepare an image.", e);
      fail(
          image,
          new Problem(
              ErrorCode.INTERNAL,
              "The %s image could not be prepared.".formatted(Json.name(image)),
              "Cubby's log has the cause."));
    } finally {
      turn.unlock();
    }
  }

  private void report(BuiltIn image, String line) {
    System.out.println(line);
    attempts.put(image, new AbsentImage(Json.name(image), line.strip(), null));
  }

  private void fail(BuiltIn image, Problem problem) {
    System.out.println(problem.message() + "\n" + problem.next());
    attempts.put(image, new AbsentImage(Json.name(image), null, problem));
  }
}
