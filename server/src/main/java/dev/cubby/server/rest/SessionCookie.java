package dev.cubby.server.rest;

import dev.cubby.core.member.Credential;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.member.SignedIn;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.server.http.Exchange;
import java.time.Duration;
import java.util.Optional;
import org.eclipse.jetty.http.HttpCookie;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.jspecify.annotations.Nullable;

/**
 * Carries a {@link Credential}: one half in a cookie, the other in a header or, where a page can
 * set none, in the query.
 */
record SessionCookie(Exchange exchange, Settings settings) {
  static final String PROOF_HEADER = "X-Cubby-Proof";
  static final String PROOF_PARAMETER = "proof";

  /**
   * Null if the request has none. Throws if it has one and could change something, but names no
   * Origin.
   */
  @Nullable Credential read(@Nullable String proofInQuery) {
    String proof = Optional.ofNullable(exchange.header(PROOF_HEADER)).orElse(proofInQuery);
    // Ours is the last: a page on another port could add one of this name, with a longer path.
    Optional<String> cookie =
        Request.getCookies(exchange.request()).stream()
            .filter(each -> each.getName().equals(name()))
            .map(HttpCookie::getValue)
            .reduce((_, last) -> last);
    if (proof == null || cookie.isEmpty()) {
      return null;
    }
    if (!exchange.request().getMethod().equals("GET") || exchange.header("Upgrade") != null) {
      requireOrigin();
    }
    return new Credential(cookie.get(), proof);
  }

  /** The gate has refused every Origin but Cubby's own. */
  void requireOrigin() {
    if (exchange.header("Origin") == null) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "Only the dashboard's own pages may do this, and the request names no Origin.",
          "From a program, use an API key.");
    }
  }

  SignedIn set(SignIns.Begun session) {
    put(session.credential().cookie(), session.lifetime());
    return session.view();
  }

  void clear() {
    put("", Duration.ZERO);
  }

  private void put(String value, Duration lifetime) {
    Response.addCookie(
        exchange.response(),
        HttpCookie.build(name(), value)
            .path("/v1")
            .httpOnly(true)
            .secure(String.valueOf(exchange.header("Origin")).startsWith("https"))
            .sameSite(HttpCookie.SameSite.STRICT)
            .maxAge(lifetime.toSeconds())
            .build());
  }

  /** Two installations on one host share their cookies. */
  private String name() {
    return "cubby_session_" + settings.get(Settings.PORT);
  }
}
