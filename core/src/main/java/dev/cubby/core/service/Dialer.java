package dev.cubby.core.service;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Connects to services for previews and links, whose traffic is activity of the sandbox that
 * answers.
 */
public final class Dialer {
  /** Below the minute after which a guest gives up on a connection. */
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  private final Context context;
  private final Store store;
  private final Rests rests;
  private final Map<SandboxId, Instant> traffic = new ConcurrentHashMap<>();

  /** The reason why nothing answers, as a {@link CubbyException}'s cause, when it is only that. */
  public static final class NothingListens extends Exception {
    private final int port;

    NothingListens(int port) {
      super(null, null, false, false);
      this.port = port;
    }

    public int port() {
      return port;
    }
  }

  /** An open connection, with the port that answered. */
  public record Dialled(Place place, SocketChannel channel) {}

  Dialer(Context context, Rests rests) {
    this.context = context;
    this.store = context.store();
    this.rests = rests;
  }

  /**
   * Wakes the sandbox that answers, and waits for a server that is on its way up.
   *
   * @throws CubbyException {@code ENDED} if that sandbox has, else {@code UNAVAILABLE}
   */
  public Dialled dial(ServiceRow service) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Place place =
        service.spec().version() == null ? service.place().orElseThrow() : runnerOf(service);
    Running sandbox = wake(place.sandbox());
    Optional<SocketChannel> channel = sandbox.guest().dial(place.port());
    if (channel.isEmpty()) {
      context.hints().changed(RunTable.OWED);
      context
          .hints()
          .await(
              place.sandbox(),
              Duration.ofNanos(deadline - System.nanoTime()),
              () -> serviceAt(place),
              there -> there.filter(ServiceRow::isComing).isEmpty());
      channel = wake(place.sandbox()).guest().dial(place.port());
    }
    return new Dialled(
        place,
        channel.orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAVAILABLE,
                "Nothing listens on port %d in sandbox %s."
                    .formatted(place.port(), place.sandbox()),
                "Start its server, or look at its service's state.",
                new NothingListens(place.port()))));
  }

  /** Quick, so call it whenever bytes pass. */
  public void noteTraffic(SandboxId sandbox) {
    traffic.put(sandbox, context.now());
  }

  /**
   * Counts the traffic since the last call as activity, and wakes what froze under an open
   * connection. A linked sandbox is also as active as the ones that link to it. Call it often.
   */
  void reportActivity() {
    for (SandboxId id : List.copyOf(traffic.keySet())) {
      Instant last = requireNonNull(traffic.remove(id));
      store
          .write(db -> {
            SandboxTable.keepUp(db, id, last);
            return SandboxTable.find(db, id);
          })
          .filter(sandbox ->
              sandbox.status() == SandboxStatus.FROZEN && sandbox.statusSince().isBefore(last))
          .ifPresent(_ -> context.background().execute(() -> rests.wakeForTraffic(id)));
    }
    store
        .read(db -> LinkTable.behind(db, context.holder(), context.now()))
        .forEach((id, with) -> store.change(db -> SandboxTable.keepUp(db, id, with)));
  }

  /** The service whose command is to listen there. */
  Optional<ServiceRow> serviceAt(Place place) {
    return store.read(db -> ServiceTable.of(db, place.sandbox())).stream()
        .filter(service ->
            service.spec().program() != null && service.spec().targetPort() == place.port())
        .findFirst();
  }

  /** It wakes nothing. */
  boolean listens(Place place) {
    SocketChannel channel =
        store
            .read(db -> SandboxTable.find(db, place.sandbox()))
            .flatMap(found -> Running.of(context, found))
            .flatMap(sandbox -> sandbox.guest().dial(place.port()))
            .orElse(null);
    try (channel) {
      return channel != null;
    } catch (IOException onClosing) {
      return true;
    }
  }

  /** As {@link #listens}; a sandbox that rests is woken for the next call. */
  boolean listensOnceAwake(Place place) {
    store
        .read(db -> SandboxTable.find(db, place.sandbox()))
        .filter(sandbox ->
            sandbox.status() == SandboxStatus.FROZEN || sandbox.status() == SandboxStatus.PARKED)
        .ifPresent(resting -> rests.wakeForTraffic(resting.id()));
    return listens(place);
  }

  private Running wake(SandboxId id) {
    SandboxRow sandbox =
        store
            .read(db -> SandboxTable.find(db, id))
            .orElseThrow(() ->
                new CubbyException(
                    ErrorCode.ENDED,
                    "Sandbox %s has ended.".formatted(id),
                    "Wire the service to another."));
    return Running.of(context, sandbox)
        .or(() -> {
          sandbox.requireUnfinished();
          store.change(db -> SandboxTable.touch(db, id, context.now()));
          return rests.wakeForTraffic(id);
        })
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAVAILABLE,
                "Sandbox %s is still starting.".formatted(id),
                "Retry in a moment."));
  }

  /** Only a ready sandbox is given a sandbox for its version. */
  private Place runnerOf(ServiceRow service) {
    if (service.isRunning()
        && service.serverStatus() != null
        && !service.serverStatus().isFinal()) {
      return service.place().orElseThrow();
    }
    var _ = wake(service.sandbox());
    ServiceRow latest =
        context
            .hints()
            .await(
                service.sandbox(),
                PATIENCE,
                () ->
                    store
                        .read(db -> ServiceTable.find(db, service.sandbox(), service.name()))
                        .orElse(service),
                row -> !row.isComing());
    return latest
        .place()
        .filter(_ -> latest.serverStatus() != null && !latest.serverStatus().isFinal())
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAVAILABLE,
                "The version that %s names does not run.".formatted(service.name()),
                "Look at the service's state."));
  }
}
