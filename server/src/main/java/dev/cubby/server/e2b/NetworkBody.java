package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.e2b.Network;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The {@code network} of a create, and the body of an update. */
record NetworkBody(
    @Nullable List<String> allowOut,
    @Nullable List<String> denyOut,
    @JsonProperty("allow_internet_access") @Nullable Boolean internet,
    @Nullable Boolean allowPublicTraffic,
    @Nullable String maskRequestHost,
    @Nullable JsonNode rules,
    @Nullable JsonNode egressProxy,
    @Nullable JsonNode dnsServers,
    @Nullable JsonNode httpsPorts) {
  static final NetworkBody NONE =
      new NetworkBody(null, null, null, null, null, null, null, null, null);

  static NetworkBody of(Network network) {
    return new NetworkBody(
        network.allowOut().isEmpty() ? null : network.allowOut(),
        network.denyOut().isEmpty() ? null : network.denyOut(),
        null,
        network.isPublic(),
        network.hostMask(),
        null,
        null,
        null,
        null);
  }

  /** Throws for what Cubby would not enforce. */
  Network read(@Nullable Boolean open) {
    Absent.refuse(
        rules != null && rules.findValue("transform") != null ? rules : null,
        "Cubby does not transform requests by network.rules. Its host-bound secrets do that job:"
            + " cubby secret set --host.");
    Absent.refuse(
        egressProxy,
        "A sandbox cannot have an egressProxy of its own. The owner can set one for all.");
    Absent.refuse(
        dnsServers,
        "A sandbox cannot have dnsServers of its own: Cubby's gateway answers its DNS.");
    Absent.refuse(
        httpsPorts,
        "Cubby speaks only plain HTTP to a sandbox's ports, so it takes no httpsPorts.");
    return new Network(
        open,
        requireNonNullElse(allowOut, List.of()),
        requireNonNullElse(denyOut, List.of()),
        requireNonNullElse(allowPublicTraffic, true),
        maskRequestHost);
  }
}
