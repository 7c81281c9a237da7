package dev.cubby.core.expose;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes this server's listening sockets match the stored mappings. Every server listens for all.
 */
final class Listeners implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

  private final Context context;
  private final Rests rests;
  private final Semaphore room;
  private final Map<Mapping, Listener> open = new HashMap<>();
  private final Map<Mapping, String> problems = new HashMap<>();

  Listeners(Context context, Rests rests) {
    this.context = context;
    this.rests = rests;
    this.room = new Semaphore(context.settings().get(Settings.CALLS));
  }

  /**
   * Listens for a new mapping. Only binding can find a free port, so that comes first; a crash
   * before the record leaves nothing, since the socket dies with the server.
   *
   * @param record stores it, and returns it or the one that stands in for it
   */
  synchronized Mapping add(Mapping wish, UnaryOperator<Mapping> record) {
    Listener listener = bind(wish);
    boolean kept = false;
    try {
      Mapping recorded = record.apply(listener.mapping());
      kept = recorded.equals(listener.mapping());
      return recorded;
    } finally {
      if (kept) {
        keep(listener);
      } else {
        listener.close();
      }
    }
  }

  synchronized void converge() {
    Set<Mapping> wanted = Set.copyOf(context.store().read(MappingTable::all));
    problems.keySet().retainAll(wanted);
    for (Listener listener : List.copyOf(open.values())) {
      if (wanted.contains(listener.mapping())) {
        listener.reportTraffic();
      } else {
        listener.close();
        open.remove(listener.mapping());
      }
    }
    wanted.stream().filter(mapping -> !open.containsKey(mapping)).forEach(this::reopen);
  }

  /** Why this server cannot listen for a stored mapping. */
  synchronized @Nullable String problem(Mapping mapping) {
    return problems.get(mapping);
  }

  @Override
  public synchronized void close() {
    open.values().forEach(Listener::close);
    open.clear();
  }

  static CubbyException taken(Endpoint endpoint, String why) {
    return new CubbyException(
        ErrorCode.CONFLICT,
        "Cubby cannot listen on %s%s: %s."
            .formatted(
                endpoint.host(), endpoint.port() == 0 ? "" : " port " + endpoint.port(), why),
        "Choose an address of the server and a port that is not taken, or leave out both to get a"
            + " free one.");
  }

  private void reopen(Mapping mapping) {
    try {
      keep(bind(mapping));
    } catch (CubbyException e) {
      if (problems.put(mapping, e.problem().message()) == null) {
        LOG.warn(
            "An exposed port of sandbox {} is closed for now. {}",
            mapping.sandbox(),
            e.problem().message());
      }
    }
  }

  private Listener bind(Mapping mapping) {
    mapping.endpoint().requireAllowed(context.settings());
    try {
      return new Listener(context, rests, mapping, room);
    } catch (IOException e) {
      throw taken(mapping.endpoint(), requireNonNullElse(e.getMessage(), "the system refused"));
    }
  }

  private void keep(Listener listener) {
    listener.start();
    open.put(listener.mapping(), listener);
    problems.remove(listener.mapping());
  }
}
