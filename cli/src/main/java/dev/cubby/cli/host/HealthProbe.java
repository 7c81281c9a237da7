package dev.cubby.cli.host;

import dev.cubby.sdk.Health;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.Optional;
import tools.jackson.core.JacksonException;

/** Asks a server for {@code /healthz}. */
final class HealthProbe {
  private static final int TIMEOUT_MILLIS = 3000;
  private static final int MAX_BYTES = 64 * 1024;

  private HealthProbe() {}

  /** Empty when nothing answers there as Cubby would. */
  static Optional<Health> ask(URI server) {
    try {
      var call =
          (HttpURLConnection) server.resolve("/healthz").toURL().openConnection(Proxy.NO_PROXY);
      call.setConnectTimeout(TIMEOUT_MILLIS);
      call.setReadTimeout(TIMEOUT_MILLIS);
      try (InputStream body =
          call.getResponseCode() == 200 ? call.getInputStream() : call.getErrorStream()) {
        return body == null
            ? Optional.empty()
            : Optional.ofNullable(Json.MAPPER.readValue(body.readNBytes(MAX_BYTES), Health.class));
      } finally {
        call.disconnect();
      }
    } catch (IOException | JacksonException _) {
      return Optional.empty();
    }
  }
}
