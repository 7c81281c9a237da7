package dev.cubby.core.registry;

import dev.cubby.core.egress.Outbound;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides where one pull may connect. Each host is looked up once, so its answer cannot change. */
final class Guard {
  private final Outbound outbound;
  private final List<Address> listed;
  private final Map<String, Outbound.Way> ways = new HashMap<>();
  private boolean insideNetwork;

  Guard(Outbound outbound, List<Address> listed) {
    this.outbound = outbound;
    this.listed = listed;
  }

  /**
   * Admits the registry that the owner named, wherever it is. If that is not public, so are its
   * token service and its storage; a public one still cannot lead the server inside.
   *
   * @return whether it is on loopback
   */
  boolean vouchFor(URI registry) throws IOException {
    Outbound.Way way = outbound.to(registry.getHost(), Address.port(registry), true);
    ways.put(Address.endpoint(registry), way);
    insideNetwork = way instanceof Outbound.Direct direct && direct.isPrivate();
    return way instanceof Outbound.Direct direct && direct.isLoopback();
  }

  boolean isListedAsPlain(URI uri) {
    return listed.stream().anyMatch(address -> address.plain() && address.covers(uri));
  }

  /** Never {@link Outbound.Closed}: that is thrown, as {@code FORBIDDEN}. */
  Outbound.Way admit(URI uri) throws IOException {
    String endpoint = Address.endpoint(uri);
    Outbound.Way way = ways.get(endpoint);
    if (way == null) {
      boolean trusted = insideNetwork || listed.stream().anyMatch(address -> address.covers(uri));
      way = outbound.to(uri.getHost(), Address.port(uri), trusted);
      ways.put(endpoint, way);
    }
    if (way instanceof Outbound.Closed(String kind)) {
      throw refusal(uri, "that is " + kind);
    }
    boolean ownLoopback =
        insideNetwork && way instanceof Outbound.Direct direct && direct.isLoopback();
    if (Address.isPlain(uri) && !ownLoopback && !isListedAsPlain(uri)) {
      throw refusal(uri, "that would be plain HTTP");
    }
    return way;
  }

  private static CubbyException refusal(URI uri, String reason) {
    String endpoint = Address.endpoint(uri);
    return new CubbyException(
        ErrorCode.FORBIDDEN,
        "Cubby does not pull through %s: %s.".formatted(endpoint, reason),
        "The owner can add %s to the setting %s, or run cubby image pull."
            .formatted(
                (Address.isPlain(uri) ? "http://" : "") + endpoint,
                Settings.IMAGE_REGISTRIES.key()));
  }
}
