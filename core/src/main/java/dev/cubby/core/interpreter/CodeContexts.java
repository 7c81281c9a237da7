package dev.cubby.core.interpreter;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CodeContext;
import dev.cubby.sdk.CodeContextList;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What callers can do with a sandbox's contexts. A kernel starts when it is first needed. */
public final class CodeContexts {
  private static final int MAX_PER_SANDBOX = 32;
  private static final Pattern NAME = Pattern.compile("[\\w+#][\\w.+#-]{0,63}");
  private static final Map<String, String> ALIASES =
      Map.of(
          "py",
          "python",
          "python3",
          "python",
          "js",
          "javascript",
          "node",
          "javascript",
          "ts",
          "typescript",
          "sh",
          "bash",
          "shell",
          "bash");

  private final Context context;
  private final Sandboxes sandboxes;
  private final Hosts hosts;

  /**
   * Describes a context, in case it must be made. What is null is as by default.
   *
   * @param name by default that of the language
   */
  public record Wish(
      @Nullable String name,
      @Nullable String language,
      @Nullable String user,
      @Nullable String cwd) {}

  CodeContexts(Context context, Sandboxes sandboxes, Hosts hosts) {
    this.context = context;
    this.sandboxes = sandboxes;
    this.hosts = hosts;
  }

  public CodeContextList list(Caller caller, String reference) {
    SandboxId sandbox = sandboxes.find(caller, reference).id();
    return new CodeContextList(
        context.store().read(db -> ContextTable.of(db, sandbox)).stream()
            .map(ContextRow::shown)
            .toList());
  }

  /** Makes a context unless it is there, and starts no kernel. */
  public CodeContext declare(Caller caller, String reference, Wish wish) {
    caller.require(Scope.WRITE);
    return findOrAdd(sandboxes.find(caller, reference), wish).shown();
  }

  /** Makes a context with a random name, and starts its kernel. */
  public CodeContext create(Caller caller, String reference, Wish wish) {
    Running sandbox = sandboxes.use(caller, reference);
    ContextRow made =
        findOrAdd(
            sandbox.row(),
            new Wish(UUID.randomUUID().toString(), wish.language(), wish.user(), wish.cwd()));
    start(caller, sandbox, made);
    return made.shown();
  }

  public CodeContext describe(Caller caller, String reference, String name) {
    return require(sandboxes.find(caller, reference), name).shown();
  }

  /** Gives it a new kernel. */
  public void restart(Caller caller, String reference, String name) {
    Running sandbox = sandboxes.use(caller, reference);
    ContextRow found = require(sandbox.row(), name);
    hosts.stop(sandbox, found);
    context.store().change(db -> ContextTable.setHasState(db, found, false));
    hosts.start(caller, sandbox, found);
  }

  public Removal delete(Caller caller, String reference, String name, boolean dryRun) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    ContextRow found = require(sandbox, name);
    if (!dryRun) {
      Running.of(context, sandboxes.thawed(caller, sandbox))
          .ifPresent(running -> hosts.stop(running, found));
      context.store().change(db -> ContextTable.delete(db, found));
    }
    return new Removal(
        found.shown().name(),
        dryRun,
        dryRun
            ? "The variables of the context %s, and any cell that runs in it. Files would stay."
                .formatted(found.shown().name())
            : null);
  }

  /** One that has never run a cell is forgotten if it cannot start, so a mistake leaves nothing. */
  void start(Caller caller, Running sandbox, ContextRow of) {
    try {
      hosts.start(caller, sandbox, of);
    } catch (CubbyException e) {
      if (!of.hasState()) {
        context.store().change(db -> ContextTable.delete(db, of));
      }
      throw e;
    }
  }

  ContextRow findOrAdd(SandboxRow sandbox, Wish wish) {
    String language = language(wish.language());
    String name = name(wish);
    return context
        .store()
        .write(db -> {
          SandboxTable.lock(db, sandbox.id());
          List<ContextRow> all = ContextTable.of(db, sandbox.id());
          Optional<ContextRow> found = named(all, name);
          if (found.isPresent()) {
            String has = found.get().shown().language();
            if (wish.language() != null && !has.equals(language)) {
              throw CubbyException.invalid(
                  "The context %s runs %s, not %s.".formatted(name, has, language),
                  "Name another context, or leave out language.");
            }
            return found.get();
          }
          if (all.size() >= MAX_PER_SANDBOX) {
            throw new CubbyException(
                ErrorCode.NO_CAPACITY,
                "A sandbox has at most %d contexts.".formatted(MAX_PER_SANDBOX),
                "Use one of them, or remove one.");
          }
          ContextRow made =
              new ContextRow(
                  sandbox.id(),
                  new CodeContext(
                      name,
                      language,
                      wish.cwd() == null ? sandbox.directory() : sandbox.resolve("cwd", wish.cwd()),
                      context.now()),
                  sandbox.user(wish.user()),
                  false);
          ContextTable.insert(db, made);
          return made;
        });
  }

  ContextRow require(SandboxRow sandbox, String name) {
    List<ContextRow> all = context.store().read(db -> ContextTable.of(db, sandbox.id()));
    return named(all, name.strip())
        .orElseThrow(() ->
            CubbyException.notFound(
                "The sandbox has no context \"%s\".".formatted(Texts.abbreviate(name, 70)),
                all.isEmpty()
                    ? "Run code to make one."
                    : "It has: %s."
                        .formatted(
                            all.stream()
                                .map(each -> each.shown().name())
                                .collect(Collectors.joining(", ")))));
  }

  static String name(Wish wish) {
    return wish.name() == null ? language(wish.language()) : word("context", wish.name());
  }

  private static Optional<ContextRow> named(List<ContextRow> all, String name) {
    return all.stream().filter(each -> each.shown().name().equalsIgnoreCase(name)).findFirst();
  }

  private static String language(@Nullable String typed) {
    String language = typed == null ? "python" : word("language", typed).toLowerCase(Locale.ROOT);
    return ALIASES.getOrDefault(language, language);
  }

  private static String word(String subject, String typed) {
    if (!NAME.matcher(typed.strip()).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name a %s.".formatted(Texts.abbreviate(typed, 70), subject),
          "Use up to 64 letters, digits, dots, hyphens and underscores.");
    }
    return typed.strip();
  }
}
