package dev.cubby.core.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Sql;
import dev.cubby.core.template.Blueprint;
import dev.cubby.core.template.Templates;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Starts E2B's sandboxes, from a template or as forks. A start that fails leaves none behind. */
public final class Creator {
  private static final int MAX_METADATA_BYTES = 32 << 10;

  /** E2B refuses when it is full, and its SDKs then try again, so none waits long in the queue. */
  private static final Duration QUEUE_WAIT = Duration.ofSeconds(5);

  /** The SDKs give up after a minute. */
  private static final Duration START_WAIT = Duration.ofSeconds(45);

  private static final String ID_VARIABLE = "E2B_SANDBOX_ID";

  private final Context context;
  private final Sandboxes sandboxes;
  private final Checkpoints checkpoints;
  private final Templates templates;
  private final E2bSandboxes found;
  private final Timeouts timeouts;
  private final Startups startups;

  /** Asks for a sandbox. */
  public record Request(
      String template,
      @Nullable Long timeoutSeconds,
      Map<String, String> env,
      Map<String, String> metadata,
      E2bSandbox.OnTimeout onTimeout,
      boolean autoResume,
      Network network) {}

  /** One fork: its sandbox, or why it has none. */
  public record Fork(@Nullable E2bSandbox sandbox, @Nullable Problem problem) {}

  Creator(
      Context context, E2b.Needs needs, E2bSandboxes found, Timeouts timeouts, Startups startups) {
    this.context = context;
    this.sandboxes = needs.sandboxes();
    this.checkpoints = needs.checkpoints();
    this.templates = needs.templates();
    this.found = found;
    this.timeouts = timeouts;
    this.startups = startups;
  }

  /** A repeat with the same key returns the first one's sandbox, unless that has ended. */
  public E2bSandbox create(Caller caller, Request request, @Nullable String typedKey) {
    caller.require(Scope.WRITE);
    Duration timeout = Timeouts.of(request.timeoutSeconds());
    E2bSandbox.Terms terms =
        new E2bSandbox.Terms(
            templates.resolve(caller, request.template()),
            metadata(request.metadata()),
            request.onTimeout(),
            request.autoResume(),
            request.network());
    if (request.autoResume() && request.onTimeout() == E2bSandbox.OnTimeout.KILL) {
      throw CubbyException.invalid(
          "autoResume needs a sandbox that pauses at its timeout.",
          "Set autoPause too, or leave it out.");
    }
    IdempotencyKey key =
        IdempotencyKey.of(
            caller.project(), typedKey == null ? null : "e2b " + Secrets.hash(typedKey), request);
    String id = E2bSandbox.randomId();
    try {
      sandboxes.begin(
          caller,
          start(id, terms, request.env(), withTimeToStart(terms, timeout)),
          (db, sandbox) -> {
            if (key != null) {
              requireFirst(db, key);
              key.remember(db, sandbox, context.now());
            }
            E2bTable.insert(
                db,
                id,
                sandbox,
                terms,
                timeout,
                context.now().plus(withTimeToStart(terms, timeout)));
          });
    } catch (Repeated repeated) {
      return arrive(caller, repeated.id, QUEUE_WAIT);
    }
    return deliver(caller, id, QUEUE_WAIT);
  }

  /** Each fork has the source's files and none of its processes. */
  public List<Fork> fork(
      Caller caller, String id, @Nullable Integer count, @Nullable Long timeoutSeconds) {
    Duration timeout = Timeouts.of(timeoutSeconds);
    E2bSandbox source = found.find(caller, id);
    List<Sandbox> forks =
        checkpoints
            .fork(
                caller,
                source.reference(),
                new ForkRequest(null, count, null, (double) QUEUE_WAIT.toSeconds()),
                _ -> Optional.of(E2bSandbox.randomId()))
            .sandboxes();
    Duration lifetime = withTimeToStart(source.terms(), timeout);
    context
        .store()
        .change(db ->
            forks.forEach(fork -> {
              String forkId = requireNonNull(fork.name());
              SandboxId sandbox = new SandboxId(fork.id());
              E2bTable.insert(
                  db, forkId, sandbox, source.terms(), timeout, context.now().plus(lifetime));
              SandboxTable.setVariable(db, sandbox, ID_VARIABLE, forkId);
              if (source.terms().onTimeout() == E2bSandbox.OnTimeout.KILL) {
                SandboxTable.setLifetime(db, sandbox, lifetime, context.now());
              }
            }));
    List<CompletableFuture<Fork>> arrivals =
        forks.stream()
            .map(fork ->
                CompletableFuture.supplyAsync(
                    () -> settle(caller, requireNonNull(fork.name())), context.background()))
            .toList();
    return arrivals.stream().map(CompletableFuture::join).toList();
  }

  private Fork settle(Caller caller, String id) {
    try {
      return new Fork(deliver(caller, id, Duration.ZERO), null);
    } catch (CubbyException e) {
      return new Fork(null, e.problem());
    }
  }

  /** Sees a new sandbox in, or ends it. Its timeout counts from its arrival. */
  private E2bSandbox deliver(Caller caller, String id, Duration queueWait) {
    try {
      E2bSandbox sandbox = arrive(caller, id, queueWait);
      if (!startsSlowly(sandbox.terms())) {
        return sandbox;
      }
      timeouts.set(caller, sandbox, sandbox.timeout());
      return found.find(caller, id);
    } catch (CubbyException e) {
      sandboxes.terminate(read(id).row().id(), "Its creation failed: " + e.getMessage());
      throw e;
    }
  }

  /** One whose image is still being built is returned as it is: its first call waits on. */
  private E2bSandbox arrive(Caller caller, String id, Duration queueWait) {
    E2bSandbox sandbox = read(id);
    if (sandbox.isPaused()) {
      return sandbox;
    }
    SandboxRow row = sandboxes.awaitReady(caller, sandbox.row(), queueWait);
    if (row.status() == SandboxStatus.QUEUED) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "There is no room for another sandbox. " + requireNonNullElse(row.reason(), ""),
          "Kill one, or retry later.");
    }
    if (row.status() == SandboxStatus.STARTING) {
      row = sandboxes.awaitReady(caller, row, START_WAIT);
    }
    if (row.status() == SandboxStatus.READY) {
      startups.ensure(caller, sandbox);
    }
    return found.find(caller, id);
  }

  private E2bSandbox read(String id) {
    return context.store().read(db -> E2bTable.find(db, id)).orElseThrow();
  }

  private static Duration withTimeToStart(E2bSandbox.Terms terms, Duration timeout) {
    return startsSlowly(terms) ? timeout.plus(START_WAIT).plus(Startups.LONGEST) : timeout;
  }

  private static boolean startsSlowly(E2bSandbox.Terms terms) {
    return terms.blueprint().startup() != null || !terms.blueprint().toolchains().isEmpty();
  }

  private StartRequest start(
      String id, E2bSandbox.Terms terms, Map<String, String> env, Duration timeout) {
    Blueprint blueprint = terms.blueprint();
    StartRequest.Builder start =
        blueprint
            .start(context.settings())
            .name(id)
            .goal(
                "E2B program, from the template "
                    + requireNonNullElse(blueprint.name(), blueprint.templateId()))
            .ttl(terms.onTimeout() == E2bSandbox.OnTimeout.KILL ? timeout : null)
            .egress(terms.network().rules());
    return start
        .env(blueprint.env())
        .env(
            Map.of(
                "E2B_SANDBOX", "true", "E2B_TEMPLATE_ID", blueprint.templateId(), ID_VARIABLE, id))
        .env(env)
        .build();
  }

  private void requireFirst(Sql db, IdempotencyKey key) {
    key.earlier(db, context.now())
        .flatMap(earlier -> E2bTable.of(db, new SandboxId(earlier)))
        .filter(earlier -> !earlier.row().isOver())
        .ifPresent(earlier -> {
          throw new Repeated(earlier.id());
        });
  }

  private static Map<String, String> metadata(Map<String, String> metadata) {
    if (E2bTable.json(metadata).getBytes(UTF_8).length > MAX_METADATA_BYTES) {
      throw CubbyException.invalid(
          "metadata is over %s.".formatted(Texts.bytes(MAX_METADATA_BYTES)),
          "Keep large values in a file.");
    }
    return metadata;
  }

  /** Undoes the transaction that would record a second sandbox for one key. */
  private static final class Repeated extends RuntimeException {
    private final String id;

    Repeated(String id) {
      super(null, null, false, false);
      this.id = id;
    }
  }
}
