package dev.cubby.core.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.sdk.RegistryLogin;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** What a registry asks for when it answers 401: a password, or a token from a service. */
record Challenge(URI registry, boolean wantsToken, Map<String, String> parameters) {
  private static final int MAX_TOKEN_BYTES = 64 << 10;
  private static final int MAX_HEADER_LENGTH = 4096;
  private static final Pattern PARAMETER =
      Pattern.compile("(\\w++) *= *(?:\"([^\"]*)\"|([^\\s,]+))");

  private record Grant(
      @Nullable String token, @JsonProperty("access_token") @Nullable String access) {}

  static Challenge of(Reply refusal) {
    Optional<String> bearer =
        refusal.headers("WWW-Authenticate").stream()
            .filter(header -> header.length() <= MAX_HEADER_LENGTH)
            .filter(header -> header.matches("(?i)bearer .*"))
            .findFirst();
    Map<String, String> parameters = new HashMap<>();
    for (Matcher found = PARAMETER.matcher(bearer.orElse("")); found.find(); ) {
      parameters.putIfAbsent(
          found.group(1).toLowerCase(Locale.ROOT),
          requireNonNullElse(found.group(2), found.group(3)));
    }
    return new Challenge(refusal.from(), parameters.containsKey("realm"), parameters);
  }

  /** The Authorization header to try, or empty if there is none to be had with this login. */
  Optional<String> answer(Courier courier, String repository, @Nullable RegistryLogin login)
      throws IOException {
    if (!wantsToken) {
      return basic(login);
    }
    URI realm = Courier.resolve(registry, parameters.getOrDefault("realm", ""));
    try (Reply reply = ask(courier, realm, repository, login)) {
      if (reply.status() / 100 == 4 && reply.status() != 429) {
        return Optional.empty();
      }
      return Optional.of("Bearer " + token(reply));
    }
  }

  private Reply ask(Courier courier, URI realm, String repository, @Nullable RegistryLogin login) {
    String service = parameters.get("service");
    String query =
        "scope="
            + encode("repository:%s:pull".formatted(repository))
            + (service == null ? "" : "&service=" + encode(service));
    String refresh = login == null ? null : login.identityToken();
    try {
      if (refresh != null) {
        String form =
            query + "&grant_type=refresh_token&client_id=cubby&refresh_token=" + encode(refresh);
        return courier.send(
            "POST",
            realm,
            "application/json",
            request ->
                request.setEntity(new StringEntity(form, ContentType.APPLICATION_FORM_URLENCODED)));
      }
      return courier.send(
          "GET",
          URI.create(realm + (realm.getRawQuery() == null ? "?" : "&") + query),
          "application/json",
          request -> basic(login).ifPresent(value -> request.setHeader("Authorization", value)));
    } catch (IOException e) {
      throw Courier.unreachable(realm, e);
    }
  }

  private static String token(Reply reply) throws IOException {
    Grant grant;
    try {
      grant = Json.MAPPER.readValue(reply.body().readNBytes(MAX_TOKEN_BYTES), Grant.class);
    } catch (JacksonException _) { // Its message would quote the answer.
      grant = null;
    }
    return Optional.ofNullable(grant)
        .map(given ->
            given.token() == null || given.token().isEmpty() ? given.access() : given.token())
        .filter(token -> token.matches("[!-~]+"))
        .orElseThrow(() ->
            Courier.misled(
                reply.from(), "answered %d and gave no token".formatted(reply.status())));
  }

  private static Optional<String> basic(@Nullable RegistryLogin login) {
    if (login == null || login.password() == null) {
      return Optional.empty();
    }
    String pair = requireNonNullElse(login.username(), "") + ":" + login.password();
    return Optional.of("Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
