package dev.cubby.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.egress.EgressGateway;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Locks;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.kubernetes.pod.Fleet;
import dev.cubby.kubernetes.pod.Probe;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.HostReport.Check;
import dev.cubby.sdk.HostReport.Level;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The checks that {@code doctor} makes of a cluster. Each tries the real thing. */
final class Checkup {
  private static final Logger LOG = LoggerFactory.getLogger(Checkup.class);
  private static final String REPORT = "checkup";
  private static final String ENFORCED = "network policy enforced";
  private static final String POLICY = "network policy";

  /** So that a page that keeps asking cannot keep the cluster busy. */
  private static final Duration FRESH_FOR = Duration.ofSeconds(5);

  private static final Duration UNASKED_EVERY = Duration.ofHours(1);

  private final Fleet fleet;
  private final Facts facts;
  private final Layers layers;
  private final Probe probe;
  private final String service;
  private volatile boolean unenforced;
  private volatile @Nullable String podAddress;

  /** {@code service} is the address of the servers' Service. */
  Checkup(Fleet fleet, Facts facts, Layers layers, Probe probe, String service) {
    this.fleet = fleet;
    this.facts = facts;
    this.layers = layers;
    this.probe = probe;
    this.service = service;
  }

  List<Check> examine() {
    try (Locks.Held _ = fleet.store().locks().take(REPORT)) {
      return facts
          .find(REPORT, fleet.clock().instant().minus(FRESH_FOR))
          .map(json -> List.of(Json.MAPPER.readValue(json, Check[].class)))
          .orElseGet(this::examineAfresh);
    }
  }

  /** Has some server test the network now and then, and learns what it found. */
  void keepUp() {
    if (facts.find(ENFORCED, fleet.clock().instant().minus(UNASKED_EVERY)).isEmpty()
        && fleet.store().locks().leads()) {
      examine().stream()
          .filter(check ->
              check.level() == Level.FAILED
                  || (check.name().equals(POLICY) && check.level() != Level.OK))
          .forEach(check -> LOG.error("{} {}", check.detail(), check.remedy()));
    }
    unenforced = facts.find(ENFORCED, Instant.EPOCH).filter("no"::equals).isPresent();
  }

  /** Whether the last test found that pods reach what they must not. */
  boolean isUnenforced() {
    return unenforced;
  }

  private List<Check> examineAfresh() {
    List<Check> checks = new ArrayList<>(List.of(bucket()));
    checks.addAll(network());
    Stream.of(service, requireNonNullElse(podAddress, service))
        .filter(address -> EgressGateway.isPublic(fleet.settings(), InetAddress.ofLiteral(address)))
        .findFirst()
        .ifPresent(address ->
            checks.add(
                new Check(
                    "addresses",
                    Level.FAILED,
                    "This cluster uses public addresses, such as %s, so the gateway lets sandboxes reach its Services or pods."
                        .formatted(address),
                    "List the ranges of its Services, pods and nodes in the setting"
                        + " egress.private-ranges.")));
    checks.add(
        fleet.specs().confinesRoot()
            ? new Check(
                "isolation", Level.OK, "Pods have a RuntimeClass or a user namespace.", null)
            : new Check(
                "isolation",
                Level.WARNING,
                "Root in a sandbox is root on its node, with few capabilities and the node's"
                    + " kernel.",
                "Set sandboxes.runtimeClass to gVisor's or Kata's, or sandboxes.pod.hostUsers to"
                    + " false."));
    facts.note(REPORT, Json.MAPPER.writeValueAsString(checks));
    return checks;
  }

  private Check bucket() {
    try {
      layers.tryOut();
      return new Check("bucket", Level.OK, "It can be written, read and deleted from.", null);
    } catch (IOException | CubbyException e) {
      return new Check(
          "bucket", Level.FAILED, String.valueOf(e.getMessage()), "Check the chart's s3 values.");
    }
  }

  private List<Check> network() {
    Probe.Reach reach;
    try {
      reach = probe.run(service, fleet.settings().get(Settings.PORT));
    } catch (NotYet | CubbyException e) {
      boolean full = e instanceof NotYet late && !late.isPlaced();
      return List.of(
          new Check(
              "pods",
              full ? Level.WARNING : Level.FAILED,
              "A test pod did not come up, so the network was not tested. " + e.getMessage(),
              full
                  ? "Add nodes, or stop sandboxes."
                  : "See \"When a pod does not start\" in docs/kubernetes.md."));
    }
    podAddress = reach.address();
    Check pods = new Check("pods", Level.OK, "A node pulled an image from Cubby and ran it.", null);
    if (!reach.gateway()) {
      return List.of(
          pods,
          new Check(
              "gateway",
              Level.FAILED,
              "A pod cannot reach the egress gateway at %s, port %d."
                  .formatted(service, PodGuest.GATEWAY_PORT),
              "Allow that in any NetworkPolicy of your own that selects Cubby's servers."));
    }
    unenforced = reach.api();
    facts.note(ENFORCED, reach.api() ? "no" : "yes");
    return List.of(
        pods,
        new Check("gateway", Level.OK, "A pod reaches it.", null),
        reach.api()
            ? new Check(
                POLICY,
                Level.WARNING,
                "THIS CLUSTER DOES NOT ENFORCE NETWORKPOLICY. A sandbox can go around Cubby's"
                    + " egress rules, and reach other pods, the nodes and the cloud's metadata"
                    + " service.",
                "Install a network plugin that enforces it, such as Calico or Cilium. Until then,"
                    + " run only code that you trust.")
            : new Check(
                POLICY,
                Level.OK,
                "It is enforced: a pod could not reach a port that it forbids.",
                null));
  }
}
