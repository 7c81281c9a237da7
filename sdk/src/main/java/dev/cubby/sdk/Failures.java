package dev.cubby.sdk;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Explains what went wrong between this computer and one server. */
record Failures(String url) {
  CubbyException connection(Throwable failure) {
    Optional<String> proxy = proxy();
    if (proxy.isPresent()
        && (causedBy(failure, ConnectException.class)
            || causedBy(failure, HttpConnectTimeoutException.class)
            || reason(failure).startsWith("Tunnel failed"))) {
      return unreachable(
          "the proxy "
              + proxy.get()
              + (reason(failure).startsWith("Tunnel failed")
                  ? " refused (" + reason(failure) + ")"
                  : " does not answer"),
          "Check this computer's proxy settings, or exempt the server with NO_PROXY.",
          failure);
    }
    if (causedBy(failure, UnresolvedAddressException.class)
        || causedBy(failure, UnknownHostException.class)) {
      return unreachable(
          "its host name is not known to DNS",
          "Check the URL's spelling and this computer's DNS.",
          failure);
    }
    if (causedBy(failure, HttpConnectTimeoutException.class)) {
      return unreachable(
          "connecting timed out", "Check the URL, and any firewall or VPN on the way.", failure);
    }
    if (causedBy(failure, SSLException.class)) {
      return unreachable(
          "TLS failed (" + reason(failure) + ")",
          "Check that the server speaks https and that Java trusts its certificate.",
          failure);
    }
    if (causedBy(failure, ConnectException.class)) {
      return unreachable(
          "the connection was refused, or no route leads there",
          "Start the server with `cubby up`, or correct the URL.",
          failure);
    }
    String what =
        causedBy(failure, HttpTimeoutException.class)
            ? "Cubby at " + url + " did not answer in time."
            : "The connection to Cubby at " + url + " broke: " + reason(failure) + ".";
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        what,
        "Check that the server runs, and whether the call took effect, before you repeat it.",
        failure);
  }

  /** The server's own problem, or one that says that something else answered. */
  CubbyException refusal(int status, byte[] body) {
    try {
      Problem problem = Results.read(body, Problem.class);
      if (problem != null
          && problem.code() != null
          && problem.message() != null
          && problem.next() != null) {
        return new CubbyException(problem);
      }
      return foreign(status, null);
    } catch (JacksonException e) {
      return foreign(status, e);
    }
  }

  CubbyException foreign(int status, @Nullable Throwable cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        url + " answered with HTTP " + status + ", but not as Cubby does.",
        "Check that the URL is Cubby's own, without /mcp or /v1, and any proxy in front of it.",
        status >= 502 && status <= 504
            ? new IOException("A proxy did not reach the server", cause)
            : cause);
  }

  CubbyException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The thread was interrupted while it waited for Cubby at " + url + ".",
        "Check whether the call took effect before you repeat it.",
        cause);
  }

  /** Whether the server was out of reach, in a way that waiting may mend. What it says is final. */
  static boolean mayPass(CubbyException failure) {
    return failure.getCause() instanceof IOException
        && !causedBy(failure, SSLHandshakeException.class)
        && !causedBy(failure, UnresolvedAddressException.class);
  }

  static boolean wasNeverSent(CubbyException failure) {
    return mayPass(failure) && causedBy(failure, ConnectException.class);
  }

  private Optional<String> proxy() {
    return Stream.ofNullable(ProxySelector.getDefault())
        .flatMap(selector -> selector.select(URI.create(url)).stream())
        .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
        .map(proxy -> (InetSocketAddress) proxy.address())
        .map(address -> address.getHostString() + ":" + address.getPort())
        .findFirst();
  }

  private CubbyException unreachable(String why, String next, Throwable cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE, "Cannot reach Cubby at " + url + ": " + why + ".", next, cause);
  }

  private static boolean causedBy(Throwable failure, Class<? extends Throwable> kind) {
    return chain(failure).anyMatch(kind::isInstance);
  }

  private static String reason(Throwable failure) {
    return chain(failure)
        .flatMap(cause -> Stream.ofNullable(cause.getMessage()))
        .reduce((outer, inner) -> inner)
        .orElse("it was closed");
  }

  private static Stream<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable cause = failure;
        cause != null && !chain.contains(cause);
        cause = cause.getCause()) {
      chain.add(cause);
    }
    return chain.stream();
  }
}
