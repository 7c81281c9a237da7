package dev.cubby.core.egress;

import dev.cubby.core.egress.Router.Closed;
import dev.cubby.core.egress.Router.Open;
import dev.cubby.core.egress.Router.Route;
import dev.cubby.core.egress.Switchboard.Line;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a sandbox's TCP connections: name it, decide, record, dial, copy. */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  /** How soon a connection ends once its service is repointed, or its grant is taken back. */
  private static final Duration GRANT_CHECK = Duration.ofSeconds(1);

  private final EgressLedger ledger;
  private final Switchboard switchboard;
  private final Router router;
  private final Relay relay;
  private final Quota externals;
  private final Relay watchful = new Relay(GRANT_CHECK);

  /** One connection from a guest. */
  private record Attempt(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest) {}

  /**
   * The way to a destination.
   *
   * @param grant what the way depends on, if the rules for all sandboxes would close it
   */
  private record Way(Destination destination, Route route, @Nullable BooleanSupplier grant) {}

  private interface Routing {
    Route by(Router router) throws InterruptedException;
  }

  Connections(
      EgressLedger ledger, Switchboard switchboard, Router router, Relay relay, Quota externals) {
    this.externals = externals;
    this.ledger = ledger;
    this.switchboard = switchboard;
    this.router = router;
    this.relay = relay;
  }

  void carry(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest)
      throws IOException, InterruptedException {
    Attempt attempt = new Attempt(sandbox, request, guest);
    Optional<String> name = nameBehind(sandbox, request);
    Destination destination = destination(request, name);
    Optional<Line> line = name.flatMap(known -> switchboard.line(sandbox, known));
    if (line.isPresent()) {
      carry(attempt, destination, line.get());
    } else if (name.isPresent()) {
      carry(attempt, wayTo(sandbox, destination, rules -> rules.toName(sandbox, destination)));
    } else if (SyntheticAddresses.contains(request.address())) {
      carry(
          attempt,
          closed(destination, "no name has that address in this sandbox. Connect by name."));
    } else {
      carry(
          attempt,
          wayTo(
              sandbox,
              destination,
              rules -> rules.toAddresses(destination, List.of(request.address()))));
    }
  }

  /** Refuses a connection that the sandbox has no room for, without waiting for anything of it. */
  void turnAway(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest) throws IOException {
    record(
        new Attempt(sandbox, request, guest),
        destination(request, nameBehind(sandbox, request)),
        false);
    Greeting.answer(guest, false);
  }

  private void carry(Attempt attempt, Destination asked, Line line)
      throws IOException, InterruptedException {
    SandboxId sandbox = attempt.sandbox();
    BooleanSupplier unchanged =
        () -> switchboard.line(sandbox, asked.host()).equals(Optional.of(line));
    if (asked.port() != line.port()) {
      record(attempt, asked, false);
      Refusal.fail(attempt.guest(), asked, "it answers only on port %d.".formatted(line.port()));
      return;
    }
    switch (line) {
      case Switchboard.Inside _ -> carryInside(attempt, asked, unchanged);
      case Switchboard.Lent(int _, Address address) -> {
        Destination device = new Destination(address.host(), address.port());
        carry(
            attempt,
            new Way(device, router.granting(List.of(address)).toName(sandbox, device), unchanged));
      }
      case Switchboard.External(int _, URI url) -> carryExternal(attempt, url, unchanged);
    }
  }

  private void carry(Attempt attempt, Way way) throws IOException, InterruptedException {
    record(attempt, way.destination(), way.route() instanceof Open);
    switch (way.route()) {
      case Closed(String explanation) ->
          Refusal.send(attempt.guest(), way.destination(), explanation);
      case Open open -> {
        try (SocketChannel server = dial(attempt, way.destination(), open)) {
          Greeting.answer(attempt.guest(), true);
          (way.grant() == null ? relay : watchful)
              .join(attempt.guest(), server, wanted(attempt, way.grant()), () -> {});
        }
      }
    }
  }

  private void carryInside(Attempt attempt, Destination asked, BooleanSupplier unchanged)
      throws IOException, InterruptedException {
    record(attempt, asked, true);
    Switchboard.Call call;
    try {
      call = switchboard.dial(attempt.sandbox(), asked.host());
    } catch (CubbyException e) {
      Refusal.fail(attempt.guest(), asked, e.getMessage() + " " + e.next());
      return;
    }
    try (SocketChannel server = call.channel()) {
      Greeting.answer(attempt.guest(), true);
      watchful.join(attempt.guest(), server, wanted(attempt, unchanged), call.onTraffic());
    }
  }

  private void carryExternal(Attempt attempt, URI url, BooleanSupplier unchanged)
      throws IOException, InterruptedException {
    boolean secure = url.getScheme().equals("https");
    Destination far =
        new Destination(url.getHost(), url.getPort() > 0 ? url.getPort() : secure ? 443 : 80);
    Way way = wayTo(attempt.sandbox(), far, rules -> rules.toName(attempt.sandbox(), far));
    BooleanSupplier grant = way.grant();
    BooleanSupplier both =
        grant == null ? unchanged : () -> unchanged.getAsBoolean() && grant.getAsBoolean();
    if (url.getScheme().equals("tcp")) {
      carry(attempt, new Way(far, way.route(), both));
      return;
    }
    record(attempt, far, way.route() instanceof Open);
    switch (way.route()) {
      case Closed(String explanation) -> Refusal.sendAsHttp(attempt.guest(), far, explanation);
      case Open _ when !externals.tryTake(attempt.sandbox()) ->
          Refusal.fail(
              attempt.guest(), far, "too many connections to external URLs are open. Close some.");
      case Open open -> {
        boolean joined = false;
        try (SocketChannel server = router.dial(attempt.sandbox(), far, open)) {
          Socket socket =
              secure ? ExternalHttp.secure(server, far, switchboard.tls()) : server.socket();
          joined = true;
          Greeting.answer(attempt.guest(), true);
          ExternalHttp.join(attempt.guest(), socket, url, GRANT_CHECK, wanted(attempt, both));
        } catch (IOException e) {
          if (joined) {
            throw e;
          }
          Refusal.fail(attempt.guest(), far, e.getMessage() + ". Check the service's externalUrl.");
        } finally {
          externals.giveBack(attempt.sandbox());
        }
      }
    }
  }

  /** Asks the sandbox's environment only about what the rules for all would refuse. */
  private Way wayTo(SandboxId sandbox, Destination destination, Routing routing)
      throws InterruptedException {
    Route route = routing.by(router);
    List<Address> endpoints = route instanceof Open ? List.of() : switchboard.endpoints(sandbox);
    if (endpoints.isEmpty()) {
      return new Way(destination, route, null);
    }
    List<Address> used =
        endpoints.stream().filter(each -> each.port() == destination.port()).toList();
    return new Way(
        destination,
        routing.by(router.granting(used)),
        () -> Set.copyOf(switchboard.endpoints(sandbox)).containsAll(used));
  }

  private static Way closed(Destination destination, String explanation) {
    return new Way(destination, new Closed(explanation), null);
  }

  private SocketChannel dial(Attempt attempt, Destination destination, Open route)
      throws IOException, InterruptedException {
    try {
      return router.dial(attempt.sandbox(), destination, route);
    } catch (IOException e) {
      Greeting.answer(attempt.guest(), false);
      throw e;
    }
  }

  private Optional<String> nameBehind(SandboxId sandbox, Greeting.Tcp request) {
    OptionalInt number = SyntheticAddresses.numberOf(request.address());
    return number.isPresent() ? ledger.nameOf(sandbox, number.getAsInt()) : Optional.empty();
  }

  private static Destination destination(Greeting.Tcp request, Optional<String> name) {
    return new Destination(name.orElse(request.address().getHostAddress()), request.port());
  }

  private void record(Attempt attempt, Destination destination, boolean allowed) {
    ledger.contacted(
        attempt.sandbox(),
        attempt.request().process(),
        new Step.Host(destination.host(), destination.port(), allowed));
  }

  private BooleanSupplier wanted(Attempt attempt, @Nullable BooleanSupplier grant) {
    return () -> {
      try {
        return ledger.identify(attempt.request().token()).isPresent()
            && (grant == null || grant.getAsBoolean());
      } catch (RuntimeException e) {
        LOG.debug("A connection stays open, though its sandbox could not be checked", e);
        return true;
      }
    };
  }
}
