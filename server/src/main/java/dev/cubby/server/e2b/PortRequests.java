package dev.cubby.server.e2b;

import dev.cubby.core.e2b.Traffic;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.server.http.Exchange;
import java.util.Optional;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Recognises requests to the ports of E2B's sandboxes, which the preview front carries. */
public final class PortRequests {
  public static final String TOKEN_HEADER = "E2B-Traffic-Access-Token";

  private PortRequests() {}

  /**
   * By the first label of its host's name, or else by two headers, which needs no DNS. No browser
   * adds those to a page's address, so nothing that comes back is shown on Cubby's own origin.
   */
  public static Optional<Traffic.Target> target(Request request, @Nullable String label) {
    if (label != null) {
      return Traffic.Target.of(label);
    }
    String port = request.getHeaders().get(SandboxCall.PORT_HEADER);
    return port == null
        ? Optional.empty()
        : Traffic.Target.of(port + "-" + request.getHeaders().get(SandboxCall.ID_HEADER))
            .filter(target ->
                target.port() != SandboxCall.DAEMON_PORT
                    && target.port() != SandboxCall.INTERPRETER_PORT);
  }

  /** Answers as E2B does if the sandbox is gone or the token is wrong; else returns false. */
  public static boolean refuse(Exception failure, Response response, Callback callback) {
    if (!(failure instanceof CubbyException known)
        || response.isCommitted()
        || (known.code() != ErrorCode.ENDED && known.code() != ErrorCode.UNAUTHENTICATED)) {
      return false;
    }
    Refusal refusal =
        known.code() == ErrorCode.ENDED
            ? Refusal.gone()
            : new Refusal(
                403,
                "permission_denied",
                "This sandbox's ports need its traffic token. Send that in the header %s."
                    .formatted(TOKEN_HEADER));
    response.getHeaders().put("Cache-Control", "no-store");
    Exchange.send(response, refusal.status(), refusal.asError(), callback);
    return true;
  }
}
