package dev.cubby.core.environment;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Variables;
import dev.cubby.core.egress.Address;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.EnvironmentList;
import dev.cubby.sdk.EnvironmentStatus;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with environments. A sandbox takes its environment's variables and secrets
 * when it starts, and follows its endpoints as they change. Since those open the private network,
 * only an owner sets them.
 */
public final class Environments {
  private static final int MAX_PER_PROJECT = 50;
  private static final int MAX_ENDPOINTS = 50;
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9_-]{0,62}");

  private final Context context;
  private final Store store;
  private final Probes probes;

  public Environments(Context context) {
    this.context = context;
    this.store = context.store();
    this.probes = new Probes(context);
  }

  public EnvironmentList list(Caller caller) {
    return new EnvironmentList(store.read(db -> EnvironmentTable.all(db, caller.project())));
  }

  /** Throws {@code NOT_FOUND}, naming those that there are. */
  public Environment find(Caller caller, String typed) {
    List<Environment> all = list(caller).environments();
    return all.stream()
        .filter(environment -> environment.name().equalsIgnoreCase(typed.strip()))
        .findFirst()
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no environment \"%s\" in this project."
                    .formatted(Texts.abbreviate(typed, 70)),
                all.isEmpty()
                    ? "The owner makes one with: cubby environment set NAME"
                    : all.stream()
                        .map(Environment::name)
                        .collect(Collectors.joining(", ", "Use one of: ", "."))));
  }

  /** Makes an environment, or replaces the one of that name. */
  public Environment set(Caller caller, Environment asked) {
    caller.require(Scope.OWNER);
    String name = asked.name().strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name an environment.".formatted(Texts.abbreviate(name, 70)),
          "Use up to 63 letters, digits, hyphens and underscores.");
    }
    List<String> endpoints = requireNonNullElse(asked.endpoints(), List.of());
    if (endpoints.size() > MAX_ENDPOINTS) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "That is more than %d endpoints.".formatted(MAX_ENDPOINTS),
          "Make several environments.");
    }
    Environment environment =
        new Environment(
            name,
            new TreeMap<>(Variables.check(asked.env())),
            endpoints.stream().map(typed -> Address.parse(typed, 0).toString()).distinct().toList(),
            store.read(db -> SecretTable.require(db, caller.project(), asked.secrets())));
    store.change(db -> {
      db.execute(
          "UPDATE projects SET name = name WHERE id = ?",
          caller.project()); // Locks its environments.
      EnvironmentTable.put(db, caller.project(), environment);
      AuditTable.add(
          db,
          Deed.of(
              caller,
              "environment.set",
              name,
              "Endpoints: %s; secrets: %s"
                  .formatted(environment.endpoints(), environment.secrets())),
          context.now());
      if (EnvironmentTable.all(db, caller.project()).size() > MAX_PER_PROJECT) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "A project has at most %d environments.".formatted(MAX_PER_PROJECT),
            "Delete one that is not in use.");
      }
    });
    return environment;
  }

  public Removal delete(Caller caller, String typed, boolean dryRun) {
    caller.require(Scope.OWNER);
    String name = find(caller, typed).name();
    if (dryRun) {
      int users = store.read(db -> EnvironmentTable.countUsers(db, caller.project(), name));
      return new Removal(
          name,
          true,
          "The environment %s. Its unfinished sandboxes (%d) would lose its endpoints and keep its variables."
              .formatted(name, users));
    }
    store.change(db -> {
      EnvironmentTable.delete(db, caller.project(), name);
      AuditTable.add(db, Deed.of(caller, "environment.delete", name, null), context.now());
    });
    return new Removal(name, false, null);
  }

  /** Null if the sandbox has none. An ended one has no connections. */
  public @Nullable EnvironmentStatus statusOf(SandboxRow sandbox) {
    return store
        .read(db -> EnvironmentTable.nameOf(db, sandbox.id()))
        .map(name ->
            new EnvironmentStatus(
                name,
                sandbox.isOver()
                    ? List.of()
                    : probes.of(store.read(db -> EnvironmentTable.endpointsOf(db, sandbox.id())))))
        .orElse(null);
  }
}
