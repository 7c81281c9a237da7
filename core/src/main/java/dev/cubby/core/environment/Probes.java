package dev.cubby.core.environment;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.egress.Address;
import dev.cubby.core.egress.Outbound;
import dev.cubby.sdk.EnvironmentStatus;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Finds out whether the server can reach private endpoints, trying each at most once in a while.
 */
final class Probes {
  private static final Duration FRESH = Duration.ofSeconds(5);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Context context;
  private final Outbound outbound;
  private final Map<Address, Probe> recent = new ConcurrentHashMap<>();

  private record Probe(Instant at, CompletableFuture<Optional<String>> fault) {}

  Probes(Context context) {
    this.context = context;
    this.outbound = new Outbound(context.settings(), List.of());
  }

  /** Tries all at once. */
  List<EnvironmentStatus.Connection> of(List<Address> endpoints) {
    Instant now = context.now();
    recent.values().removeIf(probe -> probe.at().plus(FRESH).isBefore(now));
    Map<Address, Probe> probes = new LinkedHashMap<>();
    endpoints.forEach(
        endpoint -> probes.put(endpoint, recent.computeIfAbsent(endpoint, this::begin)));
    List<EnvironmentStatus.Connection> connections = new ArrayList<>();
    probes.forEach((endpoint, probe) -> {
      String fault = probe.fault().join().orElse(null);
      connections.add(
          new EnvironmentStatus.Connection(endpoint.toString(), fault == null, fault, probe.at()));
    });
    return connections;
  }

  private Probe begin(Address endpoint) {
    return new Probe(
        context.now(),
        CompletableFuture.supplyAsync(() -> fault(endpoint), context.background())
            .completeOnTimeout(
                Optional.of("It did not answer within %s.".formatted(Times.describe(PATIENCE))),
                PATIENCE.toMillis(),
                TimeUnit.MILLISECONDS));
  }

  private Optional<String> fault(Address endpoint) {
    try {
      outbound.probe(endpoint);
      return Optional.empty();
    } catch (UnknownHostException e) {
      return Optional.of("The server finds no address for that name.");
    } catch (IOException e) {
      return Optional.of(
          "The server cannot connect to it: %s."
              .formatted(requireNonNullElse(e.getCause(), e).getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("The server is shutting down.");
    }
  }
}
