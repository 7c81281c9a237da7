package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Authenticated HTTP to one server. Every failure leaves as a {@link CubbyException}. */
final class Transport implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** How long an answer may take, beyond the wait that the call asks for. */
  private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(2);

  private static final int MAX_PROBLEM_BYTES = 64 * 1024;

  private final String url;
  private final Supplier<String> token;
  private final Failures failures;
  private final HttpClient http;

  private final Duration retryFor;
  private final @Nullable String conversation;

  Transport(String url, Supplier<String> token, Duration retryFor) {
    this.retryFor = retryFor;
    this.conversation = null;
    this.url = checkedUrl(url);
    this.token = token;
    this.failures = new Failures(this.url);
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT);
    if (this.url.startsWith("http:")) {
      builder.sslContext(new NoTls()).sslParameters(new SSLParameters());
    }
    this.http = builder.build();
  }

  private Transport(Transport shared, @Nullable String conversation, Duration retryFor) {
    this.url = shared.url;
    this.token = shared.token;
    this.failures = shared.failures;
    this.http = shared.http;
    this.conversation = conversation;
    this.retryFor = retryFor;
  }

  Transport inConversation(String id) {
    if (!id.matches("[!-~]{1,200}")) {
      throw CubbyException.invalid(
          "That cannot be a conversation's id.", "Use up to 200 ASCII characters, with no space.");
    }
    return new Transport(this, id, retryFor);
  }

  Transport retryingFor(Duration time) {
    return new Transport(this, conversation, time);
  }

  Failures failures() {
    return failures;
  }

  Retries retries() {
    return new Retries(failures, retryFor);
  }

  /** The server takes a blank one for none. */
  static boolean isKey(@Nullable String key) {
    return key != null && !key.isBlank();
  }

  static String randomKey() {
    return UUID.randomUUID().toString();
  }

  <T> T get(Route route, Class<T> type) {
    return get(route, Duration.ZERO, type);
  }

  <T> T get(Route route, Duration wait, Class<T> type) {
    return answer(request(route).timeout(timeout(wait.toSeconds())), true, type);
  }

  <T> T post(Route route, Object body, Class<T> type) {
    return post(route, body, null, type);
  }

  <T> T post(Route route, Object body, @Nullable Double waitSec, Class<T> type) {
    return answer(posting(route, body, waitSec), false, type);
  }

  /** For a call that takes effect once, however often it is made; likewise the next. */
  <T> T postAgainIfLost(Route route, Object body, @Nullable Double waitSec, Class<T> type) {
    return answer(posting(route, body, waitSec), true, type);
  }

  <T> T deleteAgainIfLost(Route route, Class<T> type) {
    return answer(request(route).timeout(ANSWER_TIMEOUT).DELETE(), true, type);
  }

  <T> T delete(Route route, Class<T> type) {
    return answer(request(route).timeout(ANSWER_TIMEOUT).DELETE(), false, type);
  }

  /** Has no time limit, as the body can be of any size. */
  <T> T upload(Route route, String contentType, BodyPublisher body, Class<T> type) {
    return answer(request(route).header("Content-Type", contentType).PUT(body), false, type);
  }

  Written upload(Route route, String contentType, BodyPublisher body) {
    return upload(route, contentType, body, Written.class);
  }

  /** Whatever its status. Its body may go on for any time. */
  HttpResponse<InputStream> postForStream(
      Route route, String json, Map<String, String> headers, String accept) {
    HttpRequest.Builder request =
        request(route)
            .timeout(ANSWER_TIMEOUT)
            .headers("Content-Type", "application/json", "Accept", accept);
    headers.forEach(request::header);
    return send(request.POST(BodyPublishers.ofString(json)), BodyHandlers.ofInputStream());
  }

  InputStream download(Route route) {
    return open(route).body();
  }

  HttpResponse<InputStream> open(Route route) {
    return persist(true, () -> openOnce(route));
  }

  private HttpResponse<InputStream> openOnce(Route route) {
    HttpResponse<InputStream> response = send(request(route), BodyHandlers.ofInputStream());
    if (response.statusCode() == 200) {
      return response;
    }
    try (InputStream body = response.body()) {
      throw failures.refusal(response.statusCode(), body.readNBytes(MAX_PROBLEM_BYTES));
    } catch (IOException e) {
      throw failures.connection(e);
    }
  }

  /** A server that is not ready says why in the same form, under status 503. */
  Health health() {
    HttpResponse<byte[]> response =
        send(request(Route.of("/healthz")).timeout(ANSWER_TIMEOUT), BodyHandlers.ofByteArray());
    if (response.statusCode() != 200 && response.statusCode() != 503) {
      throw failures.refusal(response.statusCode(), response.body());
    }
    return parse(response, Health.class);
  }

  WebSocket openSocket(Route route, WebSocket.Listener listener) {
    try {
      return http.newWebSocketBuilder()
          .header("Authorization", authorization())
          .connectTimeout(ANSWER_TIMEOUT)
          .buildAsync(route.under("ws" + url.substring("http".length())), listener)
          .get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof WebSocketHandshakeException refused) {
        HttpResponse<?> response = refused.getResponse();
        throw failures.refusal(
            response.statusCode(), String.valueOf(response.body()).getBytes(UTF_8));
      }
      throw failures.connection(e);
    } catch (InterruptedException e) {
      throw failures.interrupted(e);
    }
  }

  @Override
  public void close() {
    if (Runtime.version().feature() < 21) {
      return; // Before Java 21 the JDK's client ends only once it is unreachable.
    }
    try {
      HttpClient.class.getMethod("shutdownNow").invoke(http);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("HttpClient.shutdownNow is missing", e);
    }
  }

  private HttpRequest.Builder request(Route route) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(route.under(url)).header("Authorization", authorization());
    return conversation == null ? request : request.header("X-Cubby-Conversation", conversation);
  }

  private static Duration timeout(long waitSec) {
    return ANSWER_TIMEOUT.plusSeconds(Math.max(0, Math.min(waitSec, Integer.MAX_VALUE)));
  }

  private HttpRequest.Builder posting(Route route, Object body, @Nullable Double waitSec) {
    return request(route)
        .timeout(timeout(waitSec == null ? 0 : waitSec.longValue()))
        .header("Content-Type", "application/json")
        .POST(BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(body)));
  }

  private <T> T answer(HttpRequest.Builder request, boolean repeatable, Class<T> type) {
    return persist(
        repeatable,
        () -> {
          HttpResponse<byte[]> response = send(request, BodyHandlers.ofByteArray());
          if (response.statusCode() / 100 != 2) {
            throw failures.refusal(response.statusCode(), response.body());
          }
          return parse(response, type);
        });
  }

  /** A call that is not {@code repeatable} is made again only if it never left this computer. */
  <T> T persist(boolean repeatable, Supplier<T> call) {
    Retries retries = retries();
    while (true) {
      try {
        return call.get();
      } catch (CubbyException e) {
        if (!(repeatable ? Failures.mayPass(e) : Failures.wasNeverSent(e))) {
          throw e;
        }
        retries.pauseOrThrow(e);
      }
    }
  }

  private <T> T parse(HttpResponse<byte[]> response, Class<T> type) {
    try {
      return Results.read(response.body(), type);
    } catch (JacksonException e) {
      throw failures.foreign(response.statusCode(), e);
    }
  }

  private <T> HttpResponse<T> send(HttpRequest.Builder request, BodyHandler<T> handler) {
    try {
      return http.send(request.build(), handler);
    } catch (IOException e) {
      throw failures.connection(e);
    } catch (InterruptedException e) {
      throw failures.interrupted(e);
    }
  }

  private static String checkedUrl(String text) {
    String next = "Give one such as https://cubby.example.com, with no user, query or fragment.";
    try {
      URI uri = new URI(text.strip());
      String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
      if ((scheme.equals("http") || scheme.equals("https"))
          && uri.getHost() != null
          && uri.getPort() <= 65_535
          && uri.getRawUserInfo() == null
          && uri.getRawQuery() == null
          && uri.getRawFragment() == null) {
        return scheme + "://" + uri.getRawAuthority() + uri.getRawPath().replaceAll("/+$", "");
      }
    } catch (URISyntaxException e) {
      throw new CubbyException(
          ErrorCode.INVALID, "The server's URL is malformed: " + e.getReason() + ".", next, e);
    }
    throw CubbyException.invalid("The server's URL is not a plain http or https URL.", next);
  }

  private String authorization() {
    return "Bearer " + checkedKey(token.get());
  }

  static String checkedKey(String text) {
    String key = text.strip();
    if (!key.matches("[!-~]+")) {
      throw new CubbyException(
          ErrorCode.UNAUTHENTICATED,
          "The API key is empty, or holds a space or a character that no key has.",
          "Copy it again, or make one with `cubby key create`.");
    }
    return key;
  }

  /** Spares a plain HTTP client, which follows no redirect, from loading the trust store. */
  private static final class NoTls extends SSLContext {
    NoTls() {
      super(null, null, "none");
    }
  }
}
