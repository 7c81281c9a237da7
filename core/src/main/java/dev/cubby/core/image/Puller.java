package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Outages;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.PullId;
import dev.cubby.core.oci.OciImage;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.registry.Registries;
import dev.cubby.core.registry.Repository;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.RegistryLogin;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does the work of a recorded pull. Layers stream from the registry straight to the machine. */
record Puller(Context context, Library library, Registries registries) {
  private static final Logger LOG = LoggerFactory.getLogger(Puller.class);
  private static final Duration REPORT_EVERY = Duration.ofMillis(500);

  /**
   * What to pull, and with which rights. It is never stored, since it holds the login.
   *
   * @param byOwner whether the caller may name any registry
   */
  record Order(ProjectId project, Reference name, @Nullable RegistryLogin login, boolean byOwner) {}

  /** Records how it ended, unless the server is shutting down. */
  void run(PullId id, Order order) {
    try {
      pullInTime(id, order);
    } catch (CubbyException e) {
      fail(id, e.problem());
    } catch (IOException | RuntimeException e) {
      LOG.error("The pull of {} failed", order.name(), e);
      fail(
          id,
          Outages.explain(e)
              .orElseGet(() ->
                  new Problem(
                      ErrorCode.INTERNAL,
                      "The pull of %s failed inside Cubby.".formatted(order.name()),
                      "Pull again. If it fails again, Cubby's log has the cause.")));
    } finally {
      context.hints().changed(id);
    }
  }

  private void pullInTime(PullId id, Order order) throws IOException {
    Duration limit = context.settings().get(Settings.PULL_TIMEOUT);
    AtomicBoolean late = new AtomicBoolean();
    try (Repository repository = registries.open(order.name(), order.login(), order.byOwner())) {
      Thread timer =
          Thread.startVirtualThread(() -> {
            try {
              Thread.sleep(limit);
              late.set(true);
              repository.close();
            } catch (InterruptedException inTime) {
              Thread.currentThread().interrupt();
            }
          });
      try {
        pull(id, order, repository.find());
      } finally {
        timer.interrupt();
      }
    } catch (RuntimeException e) {
      throw late.get()
          ? new CubbyException(
              ErrorCode.UNAVAILABLE,
              "The pull of %s took over %s.".formatted(order.name(), Times.describe(limit)),
              "Pull again, or ask the owner to raise image.pull-timeout.",
              e)
          : e;
    }
  }

  private void pull(PullId id, Order order, Repository.Found found) throws IOException {
    OciImage image = found.image();
    long most = context.settings().get(Settings.IMAGE_BYTES);
    if (image.bytes() > most) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The image %s is %s, and one may be %s."
              .formatted(order.name(), Texts.bytes(image.bytes()), Texts.bytes(most)),
          "Use a smaller one, or ask the owner to raise image.max-size.");
    }
    Blueprint blueprint = image.blueprint(List.of());
    StoredImage stored = library.add(order.project(), blueprint, () -> reported(id, image));
    context
        .store()
        .change(db -> {
          ImageInfo named =
              library.name(db, order.project(), order.name(), blueprint, stored, found.manifest());
          PullTable.succeed(db, id, named, context.now());
        });
  }

  private InputStream reported(PullId id, OciImage image) {
    context.store().change(db -> PullTable.setProgress(db, id, 0, image.bytes()));
    return new ProxyInputStream(image.openLayers()) {
      private long doneBytes;
      private long reportedAt = System.nanoTime();

      @Override
      protected void afterRead(int count) {
        doneBytes += Math.max(count, 0);
        if (System.nanoTime() - reportedAt >= REPORT_EVERY.toNanos()) {
          reportedAt = System.nanoTime();
          context.store().change(db -> PullTable.setProgress(db, id, doneBytes, image.bytes()));
        }
      }
    };
  }

  private void fail(PullId id, Problem failure) {
    if (!Thread.currentThread().isInterrupted()) {
      context.store().settle(db -> PullTable.fail(db, id, failure, context.now()));
    }
  }
}
