package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Signs a registry's tokens: for anyone if the repository is under {@code public/}, else for {@link
 * TestRegistry#USER}. Its certificate is for 127.0.0.1, and can serve TLS too.
 */
final class TokenService implements AutoCloseable {
  static final String NAME = "test-registry";
  static final String REFRESH_TOKEN = "a refresh+token";

  private final Path folder;
  private final HttpServer server;

  TokenService(Path folder) throws IOException {
    this.folder = folder;
    String command =
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem"
            + " -out certificate.pem -addext subjectAltName=IP:127.0.0.1";
    Outcome.of(new ProcessBuilder(command.split(" ")).directory(folder.toFile())).succeeded();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/token", this::answer);
    server.start();
  }

  /** {@link TestRegistry#USER} and the password, as Basic authentication and Docker write them. */
  static String auth(String password) {
    return Base64.getEncoder().encodeToString((TestRegistry.USER + ":" + password).getBytes(UTF_8));
  }

  String realm() {
    return "http://127.0.0.1:%d/token".formatted(server.getAddress().getPort());
  }

  Path certificate() {
    return folder.resolve("certificate.pem");
  }

  Path key() {
    return folder.resolve("key.pem");
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      boolean posted = exchange.getRequestMethod().equals("POST");
      Map<String, String> asked =
          form(
              posted
                  ? new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                  : exchange.getRequestURI().getRawQuery());
      String authorization = exchange.getRequestHeaders().getFirst("Authorization");
      boolean known =
          ("Basic " + auth(TestRegistry.PASSWORD)).equals(authorization)
              || REFRESH_TOKEN.equals(asked.get("refresh_token"));
      if (!known && (posted || authorization != null)) {
        exchange.sendResponseHeaders(401, -1);
        return;
      }
      String repository = asked.get("scope").split(":", -1)[1];
      String token =
          token(asked.get("service"), repository, known || repository.startsWith("public/"));
      exchange.sendResponseHeaders(200, 0);
      Json.MAPPER.writeValue(
          exchange.getResponseBody(), Map.of(posted ? "access_token" : "token", token));
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private String token(String audience, String repository, boolean granted)
      throws GeneralSecurityException {
    Object access =
        Map.of(
            "type",
            "repository",
            "name",
            repository,
            "actions",
            List.of(granted ? "pull" : "none"));
    String signed =
        part(Map.of("typ", "JWT", "alg", "RS256", "x5c", List.of(base64Of(certificate()))))
            + "."
            + part(
                Map.of(
                    "iss",
                    NAME,
                    "aud",
                    audience,
                    "exp",
                    Instant.now().getEpochSecond() + 600,
                    "access",
                    List.of(access)));
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(
        KeyFactory.getInstance("RSA")
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(base64Of(key())))));
    signature.update(signed.getBytes(UTF_8));
    return signed + "." + Base64.getUrlEncoder().withoutPadding().encodeToString(signature.sign());
  }

  private static String part(Object json) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(Json.MAPPER.writeValueAsBytes(json));
  }

  private static String base64Of(Path pem) {
    return Outcome.text(pem).replaceAll("-----[A-Z ]+-----|\\s", "");
  }

  private static Map<String, String> form(String encoded) {
    Map<String, String> fields = new HashMap<>();
    for (String field : encoded.split("&", -1)) {
      String[] pair = field.split("=", 2);
      fields.put(pair[0], URLDecoder.decode(pair[1], UTF_8));
    }
    return fields;
  }
}
