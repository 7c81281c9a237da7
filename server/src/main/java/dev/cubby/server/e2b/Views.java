package dev.cubby.server.e2b;

import dev.cubby.core.e2b.E2bSandbox;
import dev.cubby.core.e2b.E2bTokens;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Scope;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sandboxes as E2B describes them. */
final class Views {
  /** The version of E2B's daemon whose features Cubby has. The SDKs hold back what is newer. */
  private static final String DAEMON_VERSION = "0.6.4";

  private Views() {}

  /** One shape serves every route, since the SDKs take what they know. */
  record View(
      String sandboxID,
      String templateID,
      @Nullable String alias,
      String clientID,
      String envdVersion,
      @Nullable String envdAccessToken,
      @Nullable String trafficAccessToken,
      String domain,
      Instant startedAt,
      Instant endAt,
      String state,
      long cpuCount,
      long memoryMB,
      long diskSizeMB,
      Map<String, String> metadata,
      @Nullable Boolean allowInternetAccess,
      NetworkBody network,
      Lifecycle lifecycle) {}

  record Lifecycle(String onTimeout, boolean autoResume) {}

  /** With the tokens that open it, if the caller may write. */
  static View opening(ApiCall call, E2bSandbox sandbox) {
    return of(
        call,
        sandbox,
        call.caller().may(Scope.WRITE)
            ? call.core.e2b().tokens().give(call.caller(), sandbox)
            : null);
  }

  static View plain(ApiCall call, E2bSandbox sandbox) {
    return of(call, sandbox, null);
  }

  static long cores(E2bSandbox sandbox) {
    return (long) Math.ceil(sandbox.row().resources().cpus());
  }

  private static View of(ApiCall call, E2bSandbox sandbox, E2bTokens.@Nullable Tokens tokens) {
    E2bSandbox.Terms terms = sandbox.terms();
    Sandbox.Resources resources = sandbox.row().resources();
    return new View(
        sandbox.id(),
        terms.blueprint().templateId(),
        terms.blueprint().name(),
        "cubby",
        DAEMON_VERSION,
        tokens == null ? null : tokens.access(),
        tokens == null ? null : tokens.traffic(),
        call.core.previews().urls().parentAuthority(),
        sandbox.row().createdAt(),
        sandbox.endsAt(),
        sandbox.isPaused() ? "paused" : "running",
        cores(sandbox),
        resources.memoryMiB(),
        resources.diskMiB(),
        terms.metadata(),
        terms.network().internet(),
        NetworkBody.of(terms.network()),
        new Lifecycle(
            terms.onTimeout() == E2bSandbox.OnTimeout.KILL ? "kill" : "pause", terms.autoResume()));
  }
}
