package dev.cubby.core.service;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.PerSandbox;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.log.Draft;
import dev.cubby.core.log.Journal;
import dev.cubby.core.log.Origin;
import dev.cubby.core.process.ServiceCommands;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Service;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each service's command running while its sandbox is ready. All that it knows is in the
 * store, so the next server goes on where this one stopped.
 */
public final class Supervisor {
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

  /** A command that ran for this long starts its back-off afresh. */
  private static final Duration STABLE = Duration.ofSeconds(30);

  private static final Duration SLOW = Duration.ofSeconds(5);
  private static final Duration LATE = Duration.ofMinutes(2);

  private static final Duration SHORTEST_POLL = Duration.ofMillis(20);
  private static final Duration LONGEST_POLL = Duration.ofMillis(500);

  private final Context context;
  private final Store store;
  private final ServiceCommands commands;
  private final Runners runners;
  private final Dialer dialer;
  private final Journal journal;
  private final PerSandbox turns;

  Supervisor(
      Context context, ServiceCommands commands, Runners runners, Dialer dialer, Journal journal) {
    this.context = context;
    this.store = context.store();
    this.commands = commands;
    this.runners = runners;
    this.dialer = dialer;
    this.journal = journal;
    this.turns =
        new PerSandbox(
            context,
            RunTable.OWED,
            db -> RunTable.owed(db, context.holder(), context.now()),
            this::look);
  }

  /** Waits a while for services that need something, and begins it. For one thread. */
  public void run() {
    turns.run();
  }

  private void look(SandboxId id) {
    Running sandbox =
        store
            .read(db -> SandboxTable.find(db, id))
            .flatMap(found -> Running.of(context, found))
            .orElse(null);
    if (sandbox == null) {
      return;
    }
    if (store.read(db -> ServiceTable.of(db, id)).stream()
        .map(ServiceRow::run)
        .anyMatch(run -> run != null && !run.fresh())) {
      store.change(db -> RunTable.reboot(db, id, context.now()));
    }
    Set<String> lingering = endStrays(sandbox);
    Duration pause = lingering.isEmpty() ? LONGEST_POLL : SHORTEST_POLL;
    for (ServiceRow service : store.read(db -> ServiceTable.of(db, id))) {
      ServiceRow.Run run = service.run();
      if (run != null && run.fresh() && !lingering.contains(service.name())) {
        advance(sandbox, service, run);
        // The longer a server has taken, the less a moment more matters.
        pause =
            Collections.min(
                List.of(pause, Duration.between(run.since(), context.now()).dividedBy(10)));
      }
    }
    LockSupport.parkNanos(Math.max(pause.toNanos(), SHORTEST_POLL.toNanos()));
  }

  /** Returns the services of which an earlier run still has processes, and so perhaps its port. */
  private Set<String> endStrays(Running sandbox) {
    List<RunTable.Stray> strays = store.read(db -> RunTable.strays(db, sandbox.row().id()));
    if (strays.isEmpty()) {
      return Set.of();
    }
    Set<ProcessId> live = sandbox.guest().processes().keySet();
    strays.forEach(stray -> commands.stop(sandbox, stray.process()));
    return strays.stream()
        .filter(stray -> live.contains(stray.process()))
        .map(RunTable.Stray::service)
        .collect(Collectors.toSet());
  }

  private void advance(Running sandbox, ServiceRow service, ServiceRow.Run run) {
    if (run.state() == Service.State.RETRYING
        && !store.read(db -> RunTable.isDue(db, service, context.now()))) {
      return;
    }
    boolean begun = run.state() == Service.State.STARTING || run.state() == Service.State.RUNNING;
    boolean alive = store.read(db -> RunTable.isAlive(db, service));
    Spec.Program program = service.spec().program();
    ProcessId process = run.process();
    if (begun && !alive) {
      fail(
          service,
          run,
          process == null
              ? "The sandbox that ran its version has ended."
              : commands.describeEnd(service.sandbox(), process));
    } else if (program == null) {
      follow(service, run, alive);
    } else if (!begun) {
      start(sandbox, service, run, program);
    } else if (run.state() == Service.State.STARTING) {
      watch(sandbox, service, run);
    }
  }

  /**
   * A server that is long in opening its port may have opened another. Nobody waits for it once
   * that is said.
   */
  private void watch(Running sandbox, ServiceRow service, ServiceRow.Run run) {
    int port = service.spec().targetPort();
    boolean late = run.since().plus(LATE).isBefore(context.now());
    if (dialer.listens(new Place(service.sandbox(), port))) {
      move(service, run, Service.State.RUNNING, null);
    } else if (run.detail() == null && run.since().plus(SLOW).isBefore(context.now())) {
      List<Integer> declared =
          store.read(db -> ServiceTable.of(db, service.sandbox())).stream()
              .map(ServiceRow::spec)
              .filter(Spec::local)
              .map(Spec::targetPort)
              .toList();
      String others =
          Listeners.in(sandbox).stream()
              .filter(other -> !declared.contains(other))
              .limit(5)
              .map(String::valueOf)
              .collect(Collectors.joining(", "));
      if (late || !others.isEmpty()) {
        String advice =
            others.isEmpty()
                ? "Its logs may say why."
                : "Something listens on %s; if that is this server, set targetPort to it."
                    .formatted(others);
        String detail =
            "Its command runs, and has not opened port %d yet. %s".formatted(port, advice);
        var _ =
            record(
                service,
                new ServiceRow.Run(
                    run.state(), run.since(), detail, run.process(), run.failures(), true),
                Instant.EPOCH);
      }
    }
  }

  private void start(
      Running sandbox, ServiceRow service, ServiceRow.Run run, Spec.Program program) {
    for (String name : program.dependsOn()) {
      ServiceRow needed =
          store.read(db -> ServiceTable.find(db, service.sandbox(), name)).orElse(null);
      if (needed != null && !isUp(needed)) {
        move(
            service,
            run,
            Service.State.WAITING,
            isComing(needed) ? null : "It waits for %s to accept connections.".formatted(name));
        return;
      }
    }
    ExecRequest request =
        ExecRequest.shell(program.cmd())
            .cwd(program.cwd())
            .user(program.user())
            .env("PORT", Integer.toString(service.spec().targetPort()))
            .env(program.env())
            .background(true)
            .build();
    try {
      commands.start(
          sandbox,
          new ServiceCommands.Run(service.name(), request, run.process()),
          (db, id) -> {
            if (!RunTable.set(
                db,
                service,
                new ServiceRow.Run(
                    Service.State.STARTING, context.now(), null, id, run.failures(), true),
                Instant.EPOCH)) {
              throw Runners.overtaken();
            }
          });
    } catch (CubbyException e) {
      ServiceRow latest =
          store
              .read(db -> ServiceTable.find(db, service.sandbox(), service.name()))
              .orElse(service);
      fail(service, requireNonNullElse(latest.run(), run), e.getMessage() + " " + e.next());
    }
  }

  /** A version is as its own service is, in the sandbox that runs it. */
  private void follow(ServiceRow service, ServiceRow.Run run, boolean hasRunner) {
    if (!hasRunner) {
      try {
        runners.start(service);
        move(service, run, Service.State.STARTING, null);
      } catch (CubbyException e) {
        fail(service, run, e.getMessage() + " " + e.next());
      }
      return;
    }
    ServiceRow theirs = dialer.serviceAt(service.place().orElseThrow()).orElse(null);
    if (theirs == null || theirs.isRunning() || theirs.sandboxStatus() == SandboxStatus.PARKED) {
      move(service, run, Service.State.RUNNING, null);
    } else {
      ServiceRow.Run their = requireNonNull(theirs.run());
      move(
          service,
          run,
          theirs.isComing() ? Service.State.STARTING : Service.State.WAITING,
          theirs.isComing() ? null : their.detail());
    }
  }

  private boolean isUp(ServiceRow service) {
    if (service.run() != null && !service.isRunning()) {
      return false;
    }
    return service.spec().externalUrl() != null
        || service.place().filter(dialer::listensOnceAwake).isPresent();
  }

  private boolean isComing(ServiceRow service) {
    return service.isComing()
        || service.place().flatMap(dialer::serviceAt).filter(ServiceRow::isComing).isPresent();
  }

  private void move(
      ServiceRow service, ServiceRow.Run run, Service.State state, @Nullable String detail) {
    if (state != run.state() || !Objects.equals(detail, run.detail())) {
      var _ =
          record(
              service,
              new ServiceRow.Run(state, context.now(), detail, run.process(), run.failures(), true),
              Instant.EPOCH);
    }
  }

  private void fail(ServiceRow service, ServiceRow.Run run, String why) {
    Instant now = context.now();
    long failures =
        run.state() == Service.State.RUNNING && run.since().plus(STABLE).isBefore(now)
            ? 1
            : run.failures() + 1;
    Duration pause =
        Collections.min(
            List.of(FIRST_RETRY.multipliedBy(1L << Math.min(failures - 1, 10)), LONGEST_RETRY));
    if (record(
        service,
        new ServiceRow.Run(Service.State.RETRYING, now, why, run.process(), failures, true),
        now.plus(pause))) {
      journal.add(
          new Origin(
              service.project(),
              service.sandbox(),
              LogEntry.Source.SERVICE,
              service.name(),
              run.process()),
          List.of(
              new Draft(
                  LogEntry.Level.ERROR,
                  "Cubby will start %s again. %s"
                      .formatted(service.name(), why.lines().findFirst().orElse("")),
                  null,
                  null)));
    }
  }

  private boolean record(ServiceRow service, ServiceRow.Run run, Instant retryAt) {
    boolean recorded = store.write(db -> RunTable.set(db, service, run, retryAt));
    context.hints().changed(service.sandbox());
    return recorded;
  }
}
