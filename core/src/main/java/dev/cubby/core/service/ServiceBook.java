package dev.cubby.core.service;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Variables;
import dev.cubby.core.egress.Fence;
import dev.cubby.core.environment.EnvironmentTable;
import dev.cubby.core.environment.Environments;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Wiring;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceLink;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records and shows services, for sandboxes' own calls and for those about services alike. */
public final class ServiceBook implements Wiring {
  private final Context context;
  private final Store store;
  private final Environments environments;
  private final PreviewPorts ports;
  private final PreviewUrls urls;

  public ServiceBook(Context context, Environments environments) {
    this.context = context;
    this.store = context.store();
    this.environments = environments;
    this.ports = new PreviewPorts(context);
    this.urls = new PreviewUrls(context.settings(), ports);
  }

  public PreviewPorts ports() {
    return ports;
  }

  public PreviewUrls urls() {
    return urls;
  }

  @Override
  public Asked check(Caller caller, StartRequest request) {
    Map<String, String> env = new HashMap<>();
    Environment environment =
        request.environment() == null ? null : environments.find(caller, request.environment());
    if (environment != null) {
      env.putAll(requireNonNull(environment.env()));
    }
    env.putAll(Variables.check(request.env()));
    List<Spec> specs =
        asked(request).stream()
            .map(service -> store.read(db -> Specs.merge(db, caller.project(), null, service)))
            .toList();
    Specs.checkTogether(context.settings(), specs);
    List<String> secrets = new ArrayList<>(known(caller, request.secrets()));
    if (environment != null) {
      try {
        secrets.addAll(known(caller, environment.secrets()));
      } catch (CubbyException e) {
        throw new CubbyException(
            e.code(),
            "The environment %s names a secret that has been deleted. %s"
                .formatted(environment.name(), e.getMessage()),
            "Ask an admin to set it again, or the owner to take it out of the environment.");
      }
    }
    Provisions provisions =
        new Provisions(secrets, request.egress() == null ? null : Fence.check(request.egress()));
    return new Asked(
        Variables.check(env),
        fitting(specs, environment == null ? null : environment.name()).and(provisions));
  }

  @Override
  public Fitting copyOf(SandboxId source) {
    return (db, fork) ->
        fitting(
                ServiceTable.of(db, source).stream().map(ServiceRow::spec).toList(),
                EnvironmentTable.nameOf(db, source).orElse(null))
            .and(Provisions.of(db, source))
            .apply(db, fork);
  }

  @Override
  public void complete(Caller caller, SandboxRow found, StartRequest request) {
    String environment = request.environment();
    if (environment != null
        && store
            .read(db -> EnvironmentTable.nameOf(db, found.id()))
            .filter(environment.strip()::equalsIgnoreCase)
            .isEmpty()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Sandbox %s already has that name or workspace, and it is not in the environment %s."
              .formatted(found.id(), environment.strip()),
          "Use it as it is, by its id; or stop it first; or choose another name and workspace.");
    }
    if (request.secrets() != null || request.egress() != null) {
      store.change(db -> {
        Provisions.addSecrets(db, caller, found.id(), request.secrets(), context.now());
        if (request.egress() != null) {
          Provisions.setEgress(db, caller, found.id(), request.egress(), context.now());
        }
      });
    }
    if (!asked(request).isEmpty()) {
      store.change(db -> {
        Set<String> had =
            ServiceTable.lock(db, found.id()).stream()
                .map(ServiceRow::name)
                .collect(Collectors.toSet());
        wire(
            db,
            caller,
            found,
            asked(request).stream()
                .filter(service -> !had.contains(Specs.name(service.name())))
                .toList());
      });
      context.hints().changed(RunTable.OWED);
    }
  }

  @Override
  public void awaitServices(SandboxId sandbox, Duration patience) {
    BooleanSupplier coming =
        () ->
            store.read(db -> ServiceTable.of(db, sandbox)).stream().anyMatch(ServiceRow::isComing);
    if (coming.getAsBoolean()) {
      context.hints().changed(RunTable.OWED);
      context.hints().await(sandbox, patience, coming::getAsBoolean, still -> !still);
    }
  }

  @Override
  public Shown show(SandboxRow sandbox, boolean whole) {
    List<ServiceRow> rows = store.read(db -> ServiceTable.of(db, sandbox.id()));
    List<Service> services = rows.stream().map(this::view).toList();
    ServiceList list =
        new ServiceList(
            services.stream().filter(Service::web).findFirst().map(Service::url).orElse(null),
            rows.isEmpty() ? null : url(rows.getFirst()),
            services);
    if (!whole) {
      return new Shown(list, null, null, null, null);
    }
    List<ServiceLink> links =
        Stream.concat(
                rows.stream(), store.read(db -> ServiceTable.linkedTo(db, sandbox.id())).stream())
            .filter(row -> row.linked() != null)
            .distinct()
            .map(row ->
                new ServiceLink(
                    row.name(),
                    row.sandbox().value(),
                    requireNonNull(row.linked()).value(),
                    row.spec().targetPort(),
                    requireNonNullElse(row.serverStatus(), SandboxStatus.TERMINATED)))
            .toList();
    List<String> secrets = store.read(db -> SecretTable.injected(db, sandbox.id()));
    Egress egress = store.read(db -> Provisions.egressOf(db, sandbox.id()));
    return new Shown(
        list,
        links,
        environments.statusOf(sandbox),
        secrets.isEmpty() ? null : secrets,
        egress.equals(new Egress(EgressRules.OPEN, EgressRules.OPEN)) ? null : egress);
  }

  /** Adds or changes services, all or none. What is as it was runs on. */
  void wire(Sql db, Caller caller, SandboxRow sandbox, List<ServiceRequest> requests) {
    Map<String, ServiceRow> had = new HashMap<>();
    ServiceTable.lock(db, sandbox.id()).forEach(row -> had.put(row.name(), row));
    for (ServiceRequest request : requests) {
      ServiceRow old = had.get(Specs.name(request.name()));
      Spec spec = Specs.merge(db, sandbox.project(), old == null ? null : old.spec(), request);
      if (sandbox.id().value().equals(spec.fromBox())) {
        throw CubbyException.invalid(
            "fromBox is this very sandbox.", "Pass targetPort for a server of its own.");
      }
      ServiceTable.put(db, sandbox.id(), spec, old == null || !spec.runsAs(old.spec()));
      if (old != null && !spec.target().equals(old.spec().target())) {
        GuestKeys.removeAll(db, old);
      }
      if (old == null || !spec.equals(old.spec())) {
        addStep(db, caller, sandbox.id(), describe(spec));
      }
    }
    settle(db, sandbox.id());
  }

  /** Checks a sandbox's services after a change, and gives or takes their previews. */
  void settle(Sql db, SandboxId sandbox) {
    Specs.checkTogether(
        context.settings(), ServiceTable.of(db, sandbox).stream().map(ServiceRow::spec).toList());
    ServiceTable.settleKeys(db, sandbox);
    ports.assign(db);
  }

  void addStep(Sql db, Caller caller, SandboxId sandbox, String summary) {
    StepTable.add(
        db, sandbox, NewStep.done(NewStep.Kind.WIRE, caller.name(), summary), context.now());
  }

  Fitting fitting(List<Spec> specs, @Nullable String environment) {
    return (db, sandbox) -> {
      if (environment != null) {
        EnvironmentTable.enter(db, sandbox, environment);
      }
      if (!specs.isEmpty()) {
        specs.forEach(spec -> ServiceTable.put(db, sandbox, spec, true));
        settle(db, sandbox);
      }
    };
  }

  private static List<ServiceRequest> asked(StartRequest request) {
    return requireNonNullElse(request.services(), List.of());
  }

  private static String describe(Spec spec) {
    String target = "port " + spec.targetPort();
    if (spec.fromBox() != null) {
      target += " of " + spec.fromBox();
    } else if (spec.version() != null) {
      target = spec.version().name();
    } else if (spec.externalUrl() != null) {
      target = spec.externalUrl();
    }
    return "Wire %s:%d to %s".formatted(spec.name(), spec.port(), target);
  }

  private @Nullable String url(ServiceRow row) {
    return row.isOver() ? null : urls.of(row);
  }

  private Service view(ServiceRow row) {
    Spec spec = row.spec();
    ServiceRow.Run run = row.run();
    String url = spec.look().web() ? url(row) : null;
    String detail = run != null && run.fresh() ? run.detail() : null;
    if (detail == null && !row.isOver() && spec.look().web() && url == null) {
      detail =
          "Every port for previews is taken. Stop a sandbox that has one; the owner can widen"
              + " preview.ports.";
    } else if (spec.fromBox() != null
        && (row.serverStatus() == null || row.serverStatus().isFinal())) {
      detail = "The sandbox that it links to has ended.";
    } else if (detail == null && url != null && urls.areOutOfReach()) {
      detail =
          "Its url opens only on the server's own machine, until the owner sets preview.domain.";
    }
    return new Service(
        spec.name(),
        spec.port(),
        spec.externalUrl() == null ? spec.targetPort() : null,
        spec.look().web(),
        url,
        run == null ? null : state(row, run),
        detail,
        spec.program() == null ? null : Texts.abbreviate(spec.program().cmd(), 500),
        run == null || run.process() == null ? null : run.process().value(),
        row.linked() == null ? null : row.linked().value(),
        spec.version() == null ? null : spec.version().name(),
        spec.externalUrl());
  }

  private static Service.State state(ServiceRow row, ServiceRow.Run run) {
    if (row.isOver() || row.sandboxStatus() == SandboxStatus.PARKED) {
      return Service.State.STOPPED;
    }
    return run.fresh() ? run.state() : Service.State.WAITING;
  }

  private List<String> known(Caller caller, @Nullable List<String> secrets) {
    return secrets == null
        ? List.of()
        : store.read(db -> SecretTable.require(db, caller.project(), secrets));
  }
}
