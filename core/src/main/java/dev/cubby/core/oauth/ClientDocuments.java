package dev.cubby.core.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.egress.JudgedClient;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.text.Texts;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import net.minidev.json.JSONObject;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;

/**
 * Fetches client ID metadata documents, under the gateway's rules for addresses. Only a signed-in
 * member's visit to the consent page leads here.
 */
final class ClientDocuments {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final int MAX_BYTES = 16 << 10;
  private static final int MAX_URL = 1000;

  private final Context context;
  private final Outbound outbound;
  private final Authorities authorities;

  ClientDocuments(Context context, Outbound outbound, Authorities authorities) {
    this.context = context;
    this.outbound = outbound;
    this.authorities = authorities;
  }

  static boolean isUrl(String clientId) {
    return clientId.startsWith("https://");
  }

  Client fetch(String clientId) {
    URI url = checked(clientId);
    try (JudgedClient http =
        new JudgedClient(new DefaultClientTlsStrategy(authorities.context()), PATIENCE)) {
      CompletableFuture<String> text =
          CompletableFuture.supplyAsync(() -> get(http, url), context.background());
      return read(clientId, text.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException known ? known : new IllegalStateException(e);
    } catch (TimeoutException _) {
      throw refusal("did not come within " + Times.describe(PATIENCE));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw refusal("was not waited for");
    }
  }

  private String get(JudgedClient http, URI url) {
    try {
      Outbound.Way way = outbound.to(url.getHost(), JudgedClient.port(url), false);
      if (way instanceof Outbound.Closed(String kind)) {
        throw refusal(
            "is at %s, which only the owner can allow, with egress.allow-private".formatted(kind));
      }
      HttpGet request = new HttpGet(url);
      request.setHeader("Accept", "application/json");
      ClassicHttpResponse response = http.send(request, way);
      if (response.getCode() != 200 || response.getEntity() == null) {
        throw refusal("was answered with the status " + response.getCode());
      }
      byte[] body = response.getEntity().getContent().readNBytes(MAX_BYTES + 1);
      if (body.length > MAX_BYTES) {
        throw refusal("is over " + Texts.bytes(MAX_BYTES));
      }
      return new String(body, UTF_8).replace("\uFEFF", "");
    } catch (IOException _) {
      throw refusal(
          "could not be fetched: its host has no address, is not trusted or does not answer");
    }
  }

  private static Client read(String clientId, String text) {
    try {
      JSONObject document = JSONObjectUtils.parse(text);
      if (!clientId.equals(document.get("client_id")) || document.containsKey("client_secret")) {
        throw refusal("has another client_id than its URL, or a client_secret");
      }
      return Client.of(clientId, Client.metadata(document));
    } catch (ParseException _) {
      throw refusal("is not JSON with sound redirect_uris");
    }
  }

  private static URI checked(String clientId) {
    try {
      URI url = new URI(clientId);
      if (clientId.length() <= MAX_URL
          && url.getHost() != null
          && url.getPort() <= 65_535
          && url.getRawUserInfo() == null
          && url.getRawFragment() == null
          && url.getRawPath().length() > 1
          && !(url.getRawPath() + "/").matches(".*/\\.\\.?/.*")) {
        return url;
      }
    } catch (URISyntaxException _) {
      // Said below.
    }
    throw refusal("needs a plain https URL with a path");
  }

  private static Refused refusal(String flaw) {
    return new Refused(
        OAuth2Error.INVALID_CLIENT, "The document that describes the app %s.".formatted(flaw));
  }
}
