package dev.cubby.core.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Binding;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.sandbox.Provisions;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Dotenv;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Secret;
import dev.cubby.sdk.SecretList;
import dev.cubby.sdk.SecretRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Sets, lists and injects a project's secrets. Nothing here returns a value. */
public final class ProjectSecrets {
  private static final int MAX_PER_PROJECT = 200;
  private static final int MAX_VALUE_BYTES = 32 << 10;
  private static final int MAX_PROJECT_BYTES = 512 << 10;
  private static final int MAX_HOSTS = 20;
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,99}");
  private static final Pattern FITS_A_HEADER = Pattern.compile("[ -~]+");

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;

  public ProjectSecrets(Context context, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
  }

  public SecretList list(Caller caller) {
    return new SecretList(store.read(db -> SecretTable.all(db, caller.project())));
  }

  /**
   * Hosts change only along with a value, so nobody can send a value elsewhere who does not know
   * it.
   */
  public SecretList set(Caller caller, SecretRequest request) {
    caller.require(Scope.ADMIN);
    Map<String, String> values = values(request);
    List<String> hosts = request.hosts() == null ? null : hosts(request.hosts());
    return new SecretList(
        store.write(db -> {
          ProjectTable.lock(db, caller.project());
          List<Secret> had = SecretTable.all(db, caller.project());
          List<Secret> set = new ArrayList<>();
          values.forEach((name, value) ->
              set.add(put(db, caller, name, value, hosts != null ? hosts : hostsOf(had, name))));
          requireRoom(db, caller.project());
          return set;
        }));
  }

  public Removal delete(Caller caller, String typed, boolean dryRun) {
    caller.require(Scope.ADMIN);
    return store.write(db -> {
      String name = SecretTable.require(db, caller.project(), List.of(typed)).getFirst();
      if (dryRun) {
        return new Removal(
            name,
            true,
            "The value of %s. The unfinished sandboxes that have it (%d) would no longer give it to new commands."
                .formatted(name, SecretTable.countHolders(db, caller.project(), name)));
      }
      SecretTable.delete(db, caller.project(), name, context.now());
      AuditTable.add(db, Deed.of(caller, "secret.delete", name, null), context.now());
      return new Removal(name, false, null);
    });
  }

  /** The project's secrets, saying which of them a sandbox has. */
  public SecretList of(Caller caller, String reference) {
    SandboxId sandbox = sandboxes.find(caller, reference).id();
    List<String> injected = store.read(db -> SecretTable.injected(db, sandbox));
    return new SecretList(
        list(caller).secrets().stream()
            .map(each ->
                new Secret(
                    each.name(),
                    each.hosts(),
                    each.masked(),
                    injected.contains(each.name()),
                    each.updatedAt(),
                    each.updatedBy()))
            .toList());
  }

  /** For the sandbox's later commands. It wakes nothing, and is safe to repeat. */
  public SecretList inject(Caller caller, String reference, List<String> names) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    sandbox.requireUnfinished();
    store.change(db -> Provisions.addSecrets(db, caller, sandbox.id(), names, context.now()));
    return of(caller, sandbox.id().value());
  }

  private Secret put(Sql db, Caller caller, String name, String typed, List<String> hosts) {
    String value = hosts.isEmpty() ? typed : typed.strip();
    if (!hosts.isEmpty() && !FITS_A_HEADER.matcher(value).matches()) {
      throw CubbyException.invalid(
          "%s is bound to hosts, and its value cannot stand in a header: it has several lines, or more than ASCII."
              .formatted(name),
          "Check the value, or bind it to no host.");
    }
    Secret secret = new Secret(name, hosts, Mask.covers(value), null, context.now(), caller.name());
    context.vault().put(db, caller.project(), secret, value);
    AuditTable.add(
        db,
        Deed.of(
            caller, "secret.set", name, hosts.isEmpty() ? null : "For " + String.join(", ", hosts)),
        context.now());
    return secret;
  }

  private static Map<String, String> values(SecretRequest request) {
    Map<String, String> values = new LinkedHashMap<>();
    if (request.dotenv() != null && request.name() == null && request.value() == null) {
      if (request.dotenv().length() > MAX_PROJECT_BYTES) {
        throw full();
      }
      values.putAll(Dotenv.parse(request.dotenv()));
      values.values().removeIf(String::isBlank);
    } else if (request.dotenv() == null && request.name() != null && request.value() != null) {
      values.put(request.name().strip(), request.value());
    } else {
      throw CubbyException.invalid(
          "A secret needs a name and a value.", "Pass both, or else dotenv alone.");
    }
    if (values.isEmpty()) {
      throw CubbyException.invalid(
          "The .env file has no value in it.", "Write lines such as NAME=value.");
    }
    if (values.size() > MAX_PER_PROJECT) {
      throw full();
    }
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    values.forEach((name, value) -> {
      check(name, value);
      if (!names.add(name)) {
        throw CubbyException.invalid(
            "%s is there twice, in different letter case.".formatted(name), "Keep one of the two.");
      }
    });
    return values;
  }

  private static void check(String name, String value) {
    if (!NAME.matcher(name).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name a secret.".formatted(Texts.abbreviate(name, 20)),
          "Use up to 100 letters, digits and underscores, with no digit first, such as"
              + " GITHUB_TOKEN.");
    }
    if (value.isBlank()) {
      throw CubbyException.invalid(
          "The value of %s is empty.".formatted(name), "Give one, or delete the secret.");
    }
    if (Texts.withoutNul("The value of " + name, value).getBytes(UTF_8).length > MAX_VALUE_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The value of %s is over %s.".formatted(name, Texts.bytes(MAX_VALUE_BYTES)),
          "Check that it is the right one.");
    }
  }

  private static List<String> hosts(List<String> typed) {
    if (typed.size() > MAX_HOSTS) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "A secret is bound to at most %d hosts.".formatted(MAX_HOSTS),
          "Use a wildcard, such as *.example.com.");
    }
    return typed.stream().map(Binding::checkHost).distinct().toList();
  }

  private static List<String> hostsOf(List<Secret> secrets, String name) {
    return secrets.stream()
        .filter(each -> each.name().equalsIgnoreCase(name))
        .findFirst()
        .map(Secret::hosts)
        .orElse(List.of());
  }

  private static void requireRoom(Sql db, ProjectId project) {
    if (db.select(
            "SELECT COUNT(*) > ? OR SUM(LENGTH(sealed)) > ? FROM secrets WHERE project_id = ?",
            MAX_PER_PROJECT,
            MAX_PROJECT_BYTES,
            project)
        .one(Row::asFlag)) {
      throw full();
    }
  }

  private static CubbyException full() {
    return new CubbyException(
        ErrorCode.TOO_LARGE,
        "A project has at most %d secrets, of %s in all, so nothing was set."
            .formatted(MAX_PER_PROJECT, Texts.bytes(MAX_PROJECT_BYTES)),
        "Set fewer, or delete some.");
  }
}
