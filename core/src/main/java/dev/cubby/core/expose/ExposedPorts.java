package dev.cubby.core.expose;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExposeRequest;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.ExposedPortList;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What callers can do with exposed ports. A mapping belongs to a sandbox, not to its processes, so
 * it lasts over a park, a rewind and a restart of the server.
 */
public final class ExposedPorts implements AutoCloseable {
  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Listeners listeners;

  public ExposedPorts(Context context, Sandboxes sandboxes, Rests rests) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.listeners = new Listeners(context, rests);
  }

  /** Maps a port of the server to one in a sandbox. The same request gives the same mapping. */
  public ExposedPort expose(Caller caller, String reference, ExposeRequest request) {
    caller.require(Scope.WRITE);
    int sandboxPort = Endpoint.checkSandboxPort(request.sandboxPort());
    Endpoint endpoint = Endpoint.of(request.host(), request.hostPort());
    endpoint.requireAllowed(context.settings());
    Mapping wish = new Mapping(endpoint, sandboxes.use(caller, reference).row().id(), sandboxPort);
    store.change(db -> SandboxTable.touch(db, wish.sandbox(), caller, context.now()));
    synchronized (listeners) { // Or a repeated request could find its port taken by its twin.
      listeners.converge();
      return view(
          store
              .read(db -> existing(db, wish))
              .orElseGet(() ->
                  listeners.add(
                      wish, bound -> store.write(db -> record(db, caller, wish, bound)))));
    }
  }

  public ExposedPortList list(Caller caller, String reference) {
    SandboxId sandbox = sandboxes.find(caller, reference).id();
    return new ExposedPortList(
        store.read(db -> MappingTable.of(db, sandbox)).stream().map(this::view).toList());
  }

  /** Closes every mapping to one port of a sandbox, with its connections. Safe to repeat. */
  public Removal delete(Caller caller, String reference, int sandboxPort, boolean dryRun) {
    caller.require(Scope.WRITE);
    String id = Integer.toString(Endpoint.checkSandboxPort(sandboxPort));
    if (dryRun) {
      String addresses =
          list(caller, reference).ports().stream()
              .filter(port -> port.sandboxPort() == sandboxPort)
              .map(ExposedPort::address)
              .collect(Collectors.joining(", "));
      return new Removal(
          id,
          true,
          addresses.isEmpty()
              ? "Nothing: that port is not exposed."
              : "The way in through %s, with its open connections.".formatted(addresses));
    }
    SandboxId sandbox = sandboxes.find(caller, reference).id();
    store.change(db -> {
      if (MappingTable.delete(db, sandbox, sandboxPort)) {
        addStep(db, caller, sandbox, "Stop exposing port " + sandboxPort);
      }
    });
    listeners.converge();
    return new Removal(id, false, null);
  }

  /** Opens and closes ports to match the store, and counts their traffic. Call it often. */
  public void converge() {
    listeners.converge();
  }

  /** Stops listening. The mappings stay, for the next server. */
  @Override
  public void close() {
    listeners.close();
  }

  private Mapping record(Sql db, Caller caller, Mapping wish, Mapping bound) {
    db.execute(
        "UPDATE projects SET name = name WHERE id = ?", caller.project()); // Locks its mappings.
    Optional<Mapping> fromAnotherServer = existing(db, wish);
    if (fromAnotherServer.isPresent()) {
      return fromAnotherServer.get();
    }
    int limit = context.settings().get(Settings.EXPOSE_PORTS);
    if (MappingTable.count(db, caller.project()) >= limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is at its limit of %s.".formatted(Texts.count(limit, "exposed port")),
          "End a sandbox whose ports are no longer needed. The owner can raise expose.max-count.");
    }
    if (!MappingTable.insert(db, bound)) {
      throw Listeners.taken(bound.endpoint(), "another mapping has it");
    }
    addStep(
        db,
        caller,
        bound.sandbox(),
        "Expose port %d at %s".formatted(bound.sandboxPort(), view(bound).address()));
    return bound;
  }

  private static Optional<Mapping> existing(Sql db, Mapping wish) {
    return MappingTable.of(db, wish.sandbox()).stream()
        .filter(mapping -> mapping.satisfies(wish))
        .findFirst();
  }

  private void addStep(Sql db, Caller caller, SandboxId sandbox, String summary) {
    StepTable.add(
        db, sandbox, NewStep.done(NewStep.Kind.EXPOSE, caller.name(), summary), context.now());
  }

  private ExposedPort view(Mapping mapping) {
    return new ExposedPort(
        mapping.endpoint().host(),
        mapping.endpoint().port(),
        mapping.sandbox().value(),
        mapping.sandboxPort(),
        listeners.problem(mapping));
  }
}
