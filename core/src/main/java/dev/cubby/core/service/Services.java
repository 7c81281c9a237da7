package dev.cubby.core.service;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.egress.Switchboard;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.log.Journal;
import dev.cubby.core.process.ServiceCommands;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with a sandbox's services. They belong to the sandbox and not to its disk, so
 * a rewind leaves them.
 */
public final class Services {
  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final ServiceBook book;
  private final Dialer dialer;
  private final Runners runners;
  private final Supervisor supervisor;

  public Services(
      Context context,
      Sandboxes sandboxes,
      ServiceBook book,
      ServiceCommands commands,
      Journal journal) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.book = book;
    this.dialer = new Dialer(context, sandboxes.rests());
    this.runners = new Runners(context, sandboxes, book);
    this.supervisor = new Supervisor(context, commands, runners, dialer, journal);
  }

  public Dialer dialer() {
    return dialer;
  }

  public Supervisor supervisor() {
    return supervisor;
  }

  public Switchboard switchboard(Authorities authorities) {
    return new ServiceLines(store, dialer, authorities);
  }

  public ServiceList list(Caller caller, String reference) {
    return book.show(sandboxes.find(caller, reference), false).services();
  }

  /** Adds or changes a service, and waits for its command to listen or fail. */
  public ServiceList wire(
      Caller caller, String reference, ServiceRequest request, @Nullable Double waitSec) {
    return start(
        caller,
        reference,
        request.name(),
        waitSec,
        (db, sandbox) -> {
          book.wire(db, caller, sandbox, List.of(request));
          ServiceRow service = require(db, sandbox.id(), request.name());
          if (service.run() != null && service.run().state() == Service.State.RETRYING) {
            ServiceTable.put(
                db,
                sandbox.id(),
                service.spec(),
                true); // The caller wants to know how it fares now.
          }
        });
  }

  /** Ends a service's command, or the sandbox of its version, and starts another. */
  public ServiceList restart(
      Caller caller, String reference, String name, @Nullable Double waitSec) {
    return start(
        caller,
        reference,
        name,
        waitSec,
        (db, sandbox) -> {
          Spec spec = require(db, sandbox.id(), name).spec();
          if (!spec.supervised()) {
            throw CubbyException.invalid(
                "Cubby runs nothing for the service %s.".formatted(spec.name()),
                "Give it a cmd, or restart its server yourself.");
          }
          ServiceTable.put(db, sandbox.id(), spec, true);
          book.addStep(db, caller, sandbox.id(), "Restart " + spec.name());
        });
  }

  /** Gives a service a new preview URL, and ends all use of the old one. It wakes nothing. */
  public ServiceList rotate(Caller caller, String reference, String name) {
    SandboxRow sandbox = changeable(caller, reference);
    store.change(db -> {
      ServiceRow service = require(db, sandbox.id(), name);
      if (service.previewKey() == null) {
        throw CubbyException.invalid(
            "The service %s has no preview.".formatted(service.name()),
            "Wire it with web set to true.");
      }
      book.addStep(db, caller, sandbox.id(), "Give %s a new URL".formatted(service.name()));
      ServiceTable.setKey(db, service, true);
      book.settle(db, sandbox.id());
    });
    return book.show(sandbox, false).services();
  }

  /** It wakes nothing: the command of a frozen sandbox ends when that wakes. */
  public Removal delete(Caller caller, String reference, String typed, boolean dryRun) {
    SandboxRow sandbox = changeable(caller, reference);
    ServiceRow service = store.read(db -> require(db, sandbox.id(), typed));
    String name = service.name();
    if (dryRun) {
      return new Removal(name, true, loss(service));
    }
    store.change(db -> {
      book.addStep(db, caller, sandbox.id(), "Remove " + name); // Also locks its services.
      ServiceTable.delete(db, sandbox.id(), name);
      book.settle(db, sandbox.id());
    });
    context.hints().changed(RunTable.OWED);
    return new Removal(name, false, null);
  }

  /** Counts traffic and links as activity. Call it often. */
  public void reportActivity() {
    dialer.reportActivity();
  }

  /**
   * Ends the sandboxes of versions that nothing wants, and gives out the preview ports that have
   * come free.
   */
  public void collect() {
    book.ports().converge();
    runners.collect();
  }

  static ServiceRow require(Sql db, SandboxId sandbox, String typed) {
    String name = Specs.name(typed);
    return ServiceTable.find(db, sandbox, name)
        .orElseThrow(() -> {
          List<String> known = ServiceTable.of(db, sandbox).stream().map(ServiceRow::name).toList();
          return CubbyException.notFound(
              "Sandbox %s has no service %s.".formatted(sandbox, name),
              known.isEmpty()
                  ? "Wire one first."
                  : "It has: %s.".formatted(String.join(", ", known)));
        });
  }

  private ServiceList start(
      Caller caller,
      String reference,
      String name,
      @Nullable Double waitSec,
      BiConsumer<Sql, SandboxRow> change) {
    Duration wait = Times.wait(context.settings(), waitSec);
    long deadline = System.nanoTime() + wait.toNanos();
    SandboxRow sandbox = changeable(caller, reference);
    store.change(db -> {
      SandboxTable.touch(db, sandbox.id(), caller, context.now());
      change.accept(db, sandbox);
    });
    sandboxes.awaitReady(caller, sandbox, wait);
    context.hints().changed(RunTable.OWED);
    context
        .hints()
        .await(
            sandbox.id(),
            Duration.ofNanos(deadline - System.nanoTime()),
            () -> store.read(db -> ServiceTable.find(db, sandbox.id(), Specs.name(name))),
            service -> service.filter(ServiceRow::isComing).isEmpty());
    return book.show(sandbox, false).services();
  }

  private SandboxRow changeable(Caller caller, String reference) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    sandbox.requireUnfinished();
    return sandbox;
  }

  private static String loss(ServiceRow service) {
    return "The name %s%s%s."
        .formatted(
            service.name(),
            service.previewKey() == null ? "" : ", its preview URL",
            service.spec().version() != null
                ? ", and the sandbox that runs its version, with that one's files"
                : service.spec().program() != null ? ", and its running command" : "");
  }
}
