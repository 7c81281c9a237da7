package dev.cubby.core.registry;

import dev.cubby.core.egress.JudgedClient;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;

/**
 * Carries one pull's requests, one at a time, each to the addresses that its {@link Guard} judged.
 */
final class Courier implements AutoCloseable {
  private static final Duration SILENCE = Duration.ofSeconds(60);
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  /** Says how to reach a URL, or throws. */
  interface Admission {
    Outbound.Way admit(URI uri) throws IOException;
  }

  private final Admission guard;
  private final JudgedClient http;

  Courier(Admission guard, TlsSocketStrategy tls) {
    this.guard = guard;
    this.http = new JudgedClient(tls, SILENCE);
  }

  /**
   * Sends a request and follows its redirects.
   *
   * @param credentials adds what only the origin of {@code first} may see
   */
  Reply send(String method, URI first, String accept, Consumer<HttpUriRequestBase> credentials)
      throws IOException {
    URI uri = first;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      boolean home = sameOrigin(uri, first);
      HttpUriRequestBase request = new HttpUriRequestBase(home ? method : "GET", uri);
      request.setHeader("Accept", accept);
      if (home) {
        credentials.accept(request);
      }
      Reply reply = new Reply(uri, request, http.send(request, guard.admit(uri)));
      List<String> locations = reply.headers("Location");
      if (!REDIRECTS.contains(reply.status()) || locations.isEmpty()) {
        return reply;
      }
      reply.close();
      uri = resolve(uri, locations.getFirst());
    }
    throw misled(first, "redirects more than %d times".formatted(MAX_REDIRECTS));
  }

  /** Ends whatever is in progress. Safe from any thread. */
  @Override
  public void close() {
    http.close();
  }

  static boolean sameOrigin(URI one, URI other) {
    return Address.isPlain(one) == Address.isPlain(other)
        && Address.endpoint(one).equals(Address.endpoint(other));
  }

  /** A URL that a server gave, which is never repeated: it may hold a signature. */
  static URI resolve(URI base, String link) {
    try {
      URI target = base.resolve(link);
      if (Address.isUsable(target)) {
        return target;
      }
    } catch (IllegalArgumentException _) {
      // Said below.
    }
    throw misled(base, "points to something that is no plain http or https URL");
  }

  static CubbyException unreachable(URI uri, IOException failure) {
    String endpoint = Address.endpoint(uri);
    String next = "Check the name and this machine's network (egress.proxy), then pull again.";
    String reason =
        switch (failure) {
          case UnknownHostException e ->
              "%s has no address".formatted(Texts.abbreviate(String.valueOf(e.getMessage()), 100));
          case ConnectException _ -> "the connection was refused, or has no route";
          case InterruptedIOException _ -> "it took too long to answer";
          // The JDK has no exception of its own for an answer that is no TLS record.
          case SSLException e
              when String.valueOf(e.getMessage()).matches("(?i).*unrecognized SSL message.*") -> {
            next =
                "The owner can allow that by adding http://%s to the setting image.private-registries."
                    .formatted(endpoint);
            yield "it speaks plain HTTP, with no TLS";
          }
          case SSLException e -> {
            next =
                "If its certificate is a company's, add the authority to this machine and restart"
                    + " Cubby. If it has no TLS, the owner can add http://%s to the setting"
                        .formatted(endpoint)
                    + " image.private-registries.";
            yield "TLS failed (%s)"
                .formatted(Texts.abbreviate(String.valueOf(e.getMessage()), 200));
          }
          default -> "the connection broke, and its answer is cut short";
        };
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "Cubby could not pull from %s: %s.".formatted(endpoint, reason),
        next,
        failure);
  }

  static CubbyException misled(URI uri, String fault) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "%s %s.".formatted(Address.endpoint(uri), fault),
        "Check that it is a working OCI registry, then pull again.");
  }
}
