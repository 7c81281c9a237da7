package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.Core;
import dev.cubby.core.e2b.Creator;
import dev.cubby.core.e2b.E2b;
import dev.cubby.core.e2b.E2bSandbox;
import dev.cubby.core.e2b.Network;
import dev.cubby.core.e2b.Timeouts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The routes that start, pause, resume and end sandboxes. Earlier SDKs call them without /v2. */
final class LifecycleRoutes {
  private LifecycleRoutes() {}

  private record Create(
      @Nullable String templateID,
      @Nullable Long timeout,
      @Nullable Map<String, String> metadata,
      @Nullable Map<String, String> envVars,
      @JsonProperty("allow_internet_access") @Nullable Boolean internet,
      @Nullable NetworkBody network,
      @Nullable Boolean autoPause,
      @Nullable Boolean autoPauseMemory,
      @Nullable AutoResume autoResume,
      @Nullable JsonNode mcp,
      @Nullable JsonNode iam,
      @Nullable JsonNode volumeMounts) {}

  private record AutoResume(boolean enabled) {}

  /** What the other calls send, each its own part. */
  private record Change(@Nullable Long timeout, @Nullable Boolean memory, @Nullable Integer count) {
    boolean keepsMemory() {
      return requireNonNullElse(memory, true);
    }
  }

  private record Forked(Views.@Nullable View sandbox, @Nullable Map<String, Object> error) {}

  static List<Route<ApiCall>> of(Core core) {
    E2b e2b = core.e2b();
    return List.of(
        Route.of(
            "POST (/v2)?/sandboxes",
            "create",
            call ->
                call.reply(
                    201,
                    Views.opening(
                        call,
                        e2b.creator()
                            .create(
                                call.caller(),
                                read(call.body(Create.class)),
                                call.exchange.header("Idempotency-Key"))))),
        Route.of(
            "DELETE /sandboxes/{id}",
            "kill",
            call -> {
              e2b.sandboxes().kill(call.caller(), call.path("id"));
              call.reply(204);
            }),
        Route.of(
            "POST /sandboxes/{id}/timeout",
            "setTimeout",
            call -> {
              e2b.timeouts().set(call.caller(), call.path("id"), call.body(Change.class).timeout());
              call.reply(204);
            }),
        Route.of(
            "POST /sandboxes/{id}/pause",
            "pause",
            call -> {
              e2b.timeouts()
                  .pause(call.caller(), call.path("id"), call.body(Change.class).keepsMemory());
              call.reply(204);
            }),
        Route.of("POST (/v2)?/sandboxes/{id}/connect", "connect", call -> connect(e2b, call)),
        Route.of(
            "POST /sandboxes/{id}/resume",
            "resume",
            call -> {
              if (!call.sandbox().isPaused()) {
                throw new CubbyException(
                    ErrorCode.CONFLICT, "The sandbox is already running.", "Connect to it.");
              }
              connect(e2b, call);
            }),
        Route.of("POST /sandboxes/{id}/fork", "fork", call -> fork(e2b, call)),
        Route.of(
            "PUT /sandboxes/{id}/network",
            "updateNetwork",
            call -> {
              NetworkBody body = call.body(NetworkBody.class);
              Network network = body.read(body.internet());
              e2b.sandboxes()
                  .setEgress(
                      call.caller(),
                      call.path("id"),
                      network.internet(),
                      network.allowOut(),
                      network.denyOut());
              call.reply(204);
            }));
  }

  private static void connect(E2b e2b, ApiCall call) throws IOException {
    Change body = call.body(Change.class);
    Timeouts.Connected connected =
        e2b.timeouts().connect(call.caller(), call.path("id"), body.timeout(), body.keepsMemory());
    call.reply(connected.resumed() ? 201 : 200, Views.opening(call, connected.sandbox()));
  }

  private static void fork(E2b e2b, ApiCall call) throws IOException {
    Change body = call.body(Change.class);
    call.reply(
        201,
        e2b.creator().fork(call.caller(), call.path("id"), body.count(), body.timeout()).stream()
            .map(fork ->
                fork.sandbox() != null
                    ? new Forked(Views.opening(call, fork.sandbox()), null)
                    : new Forked(null, Refusal.of(requireNonNull(fork.problem())).asError()))
            .toList());
  }

  private static Creator.Request read(Create body) {
    if (body.mcp() != null && !body.mcp().isNull()) {
      throw Refusal.absent(
          "Cubby has no MCP gateway for sandboxes. Start an MCP server with a command.");
    }
    Absent.refuse(body.iam(), "Cubby issues no identity tokens, so it takes no iam.");
    Absent.refuse(body.volumeMounts(), Absent.VOLUMES);
    E2bSandbox.OnTimeout onTimeout =
        !requireNonNullElse(body.autoPause(), false)
            ? E2bSandbox.OnTimeout.KILL
            : requireNonNullElse(body.autoPauseMemory(), true)
                ? E2bSandbox.OnTimeout.FREEZE
                : E2bSandbox.OnTimeout.PARK;
    return new Creator.Request(
        requireNonNullElse(body.templateID(), "base"),
        body.timeout(),
        requireNonNullElse(body.envVars(), Map.of()),
        requireNonNullElse(body.metadata(), Map.of()),
        onTimeout,
        body.autoResume() != null && body.autoResume().enabled(),
        requireNonNullElse(body.network(), NetworkBody.NONE).read(body.internet()));
  }
}
