package dev.cubby.core.service;

import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.environment.EnvironmentTable;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.PublishRequest;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.ServiceVersion;
import dev.cubby.sdk.VersionList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What callers can do with published versions. One is deleted with its snapshot. */
public final class Versions {
  private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._+-]{0,35}");

  private final Store store;
  private final Sandboxes sandboxes;
  private final Checkpoints checkpoints;

  public Versions(Context context, Sandboxes sandboxes, Checkpoints checkpoints) {
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.checkpoints = checkpoints;
  }

  public VersionList list(Caller caller, @Nullable String service) {
    String name = service == null ? null : Specs.name(service);
    return new VersionList(store.read(db -> VersionTable.list(db, caller.project(), name)));
  }

  /**
   * Keeps the sandbox's files, variables, environment, secrets' names and egress rules, with one
   * service and those that it needs.
   */
  public ServiceVersion publish(Caller caller, String reference, PublishRequest request) {
    caller.require(Scope.WRITE);
    String label = request.label().strip();
    if (!LABEL.matcher(label).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot label a version.".formatted(Texts.abbreviate(label, 50)),
          "Use up to 36 letters, digits and . _ + -, such as v1.2.");
    }
    String gitSha = Texts.label("gitSha", request.gitSha(), 100);
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    VersionTable.Recipe recipe = store.read(db -> recipe(db, sandbox, request));
    String name = VersionTable.snapshotName(recipe.main().name(), label);
    if (store.read(db -> VersionTable.find(db, caller.project(), name)).isPresent()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "%s is published already, and a version never changes.".formatted(name),
          "Choose another label, or delete the snapshot of that name first.");
    }
    SnapshotId snapshot =
        new SnapshotId(
            checkpoints
                .save(caller, sandbox.id().value(), new SaveRequest(name, null, null))
                .checkpoint());
    return store.write(db -> {
      VersionTable.insert(db, snapshot, label, recipe, gitSha);
      return VersionTable.find(db, snapshot)
          .orElseThrow(() -> SnapshotTable.gone(snapshot))
          .version();
    });
  }

  private static VersionTable.Recipe recipe(Sql db, SandboxRow sandbox, PublishRequest request) {
    Map<String, Spec> all = new LinkedHashMap<>();
    ServiceTable.of(db, sandbox.id()).forEach(service -> all.put(service.name(), service.spec()));
    Spec declared = Services.require(db, sandbox.id(), request.service()).spec();
    if (!declared.local() || (declared.program() == null && request.cmd() == null)) {
      throw CubbyException.invalid(
          declared.local()
              ? "The service %s has no cmd, so a version would not know how to start."
                  .formatted(declared.name())
              : "The service %s is served elsewhere.".formatted(declared.name()),
          declared.local() ? "Pass cmd." : "Publish it from the sandbox that runs it.");
    }
    Spec main =
        Specs.merge(
            db,
            sandbox.project(),
            declared,
            ServiceRequest.named(declared.name()).cmd(request.cmd()).build());
    Set<String> needed = Specs.needed(all, main);
    List<Spec> services =
        Stream.concat(
                Stream.of(main),
                all.values().stream()
                    .filter(other -> !other.local() || needed.contains(other.name())))
            .map(spec -> spec.withLook(Spec.Look.NONE, spec.port()))
            .toList();
    return new VersionTable.Recipe(
        services,
        sandbox.env(),
        EnvironmentTable.nameOf(db, sandbox.id()).orElse(null),
        Provisions.of(db, sandbox.id()),
        sandbox.resources(),
        sandbox.isolation());
  }
}
