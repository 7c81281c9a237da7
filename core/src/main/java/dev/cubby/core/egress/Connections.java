package dev.cubby.core.egress;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.egress.Router.Closed;
import dev.cubby.core.egress.Router.Open;
import dev.cubby.core.egress.Router.Route;
import dev.cubby.core.egress.Switchboard.Line;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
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
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a sandbox's TCP connections: name it, decide, record, dial, copy. */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  private final EgressLedger ledger;
  private final Switchboard switchboard;
  private final Customs customs;
  private final Router router;
  private final Duration recheck;
  private final Relay relay;
  private final Quota externals;

  /** One connection from a guest. */
  private record Attempt(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest) {}

  /**
   * The way to a destination.
   *
   * @param stands whether all that it depends on still holds
   */
  private record Way(Destination destination, Route route, BooleanSupplier stands) {
    Way andWhile(BooleanSupplier also) {
      return new Way(destination, route, () -> stands.getAsBoolean() && also.getAsBoolean());
    }
  }

  private interface Routing {
    Route by(Router router) throws InterruptedException;
  }

  /**
   * Within {@code recheck}, a connection ends whose sandbox, service, grant or rules have changed.
   */
  Connections(
      EgressLedger ledger,
      Switchboard switchboard,
      Customs customs,
      Router router,
      Duration recheck,
      Quota externals) {
    this.ledger = ledger;
    this.switchboard = switchboard;
    this.customs = customs;
    this.router = router;
    this.recheck = recheck;
    this.relay = new Relay(recheck);
    this.externals = externals;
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
      Way way = wayTo(sandbox, destination, rules -> rules.toName(sandbox, destination));
      if (way.route() instanceof Open open && !bindings(sandbox, destination).isEmpty()) {
        intercept(attempt, way, open);
      } else {
        carry(attempt, way);
      }
    } else if (SyntheticAddresses.contains(requireNonNull(request.address()))) {
      carry(
          attempt,
          closed(destination, "no name has that address in this sandbox. Connect by name."));
    } else {
      carry(
          attempt,
          wayTo(
              sandbox,
              destination,
              rules -> rules.toAddresses(destination, List.of(requireNonNull(request.address())))));
    }
  }

  /** Refuses a connection that the sandbox has no room for, without waiting for anything of it. */
  void turnAway(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest) throws IOException {
    record(
        new Attempt(sandbox, request, guest),
        destination(request, nameBehind(sandbox, request)),
        "too many connections are open. Close some; the owner can raise %s."
            .formatted(Settings.EGRESS_CONNECTIONS.key()));
    Greeting.answer(guest, false);
  }

  private void carry(Attempt attempt, Destination asked, Line line)
      throws IOException, InterruptedException {
    SandboxId sandbox = attempt.sandbox();
    BooleanSupplier unchanged =
        () -> switchboard.line(sandbox, asked.host()).equals(Optional.of(line));
    if (asked.port() != line.port()) {
      String reason = "it answers only on port %d.".formatted(line.port());
      record(attempt, asked, reason);
      Refusal.fail(attempt.guest(), asked, reason);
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
    record(attempt, way);
    switch (way.route()) {
      case Closed(String explanation) ->
          Refusal.send(attempt.guest(), way.destination(), explanation);
      case Open open -> {
        try (SocketChannel server = dial(attempt, way.destination(), open)) {
          Greeting.answer(attempt.guest(), true);
          relay.join(attempt.guest(), server, wanted(attempt, way.stands()), () -> {});
        }
      }
    }
  }

  private void carryInside(Attempt attempt, Destination asked, BooleanSupplier unchanged)
      throws IOException, InterruptedException {
    record(attempt, asked, null);
    Switchboard.Call call;
    try {
      call = switchboard.dial(attempt.sandbox(), asked.host());
    } catch (CubbyException e) {
      Refusal.fail(attempt.guest(), asked, e.getMessage() + " " + e.next());
      return;
    }
    try (SocketChannel server = call.channel()) {
      Greeting.answer(attempt.guest(), true);
      relay.join(attempt.guest(), server, wanted(attempt, unchanged), call.onTraffic());
    }
  }

  private void carryExternal(Attempt attempt, URI url, BooleanSupplier unchanged)
      throws IOException, InterruptedException {
    boolean secure = url.getScheme().equals("https");
    Destination far =
        new Destination(
            Names.parse(url.getHost()).orElse(url.getHost()),
            url.getPort() > 0 ? url.getPort() : secure ? 443 : 80);
    Way way =
        wayTo(attempt.sandbox(), far, rules -> rules.toName(attempt.sandbox(), far))
            .andWhile(unchanged);
    if (url.getScheme().equals("tcp")) {
      carry(attempt, way);
      return;
    }
    record(attempt, way);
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
          ExternalHttp.join(attempt.guest(), socket, url, recheck, wanted(attempt, way.stands()));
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

  private void intercept(Attempt attempt, Way way, Open route)
      throws IOException, InterruptedException {
    SandboxId sandbox = attempt.sandbox();
    Destination far = way.destination();
    if (!externals.tryTake(sandbox)) {
      record(attempt, far, "too many connections to hosts with secrets are open. Close some.");
      Greeting.answer(attempt.guest(), false);
      return;
    }
    try {
      record(attempt, way);
      try (SocketChannel server = dial(attempt, far, route)) {
        Greeting.answer(attempt.guest(), true);
        SSLSocket guest = Interception.accept(attempt.guest(), customs.posingAs(far.host()));
        Socket verified;
        try {
          verified = ExternalHttp.secure(server, far, switchboard.tls());
        } catch (IOException e) {
          Refusal.failWithin(
              attempt.guest(),
              guest,
              far,
              "it did not prove over TLS to be that host, so it was sent nothing: "
                  + e.getMessage());
          return;
        }
        new Interception(far, () -> bindings(sandbox, far))
            .join(guest, verified, recheck, wanted(attempt, way.stands()));
      }
    } finally {
      externals.giveBack(sandbox);
    }
  }

  private List<Binding> bindings(SandboxId sandbox, Destination destination) {
    return customs.bindings(sandbox).stream().filter(each -> each.isFor(destination)).toList();
  }

  /** A name is held against the sandbox's rules before it is looked up, and its addresses after. */
  private Way wayTo(SandboxId sandbox, Destination destination, Routing routing)
      throws InterruptedException {
    Fence fence = customs.fence(sandbox);
    Optional<String> refusal = fence.whyNot(destination, List.of());
    if (refusal.isPresent()) {
      return closed(destination, refusal.get());
    }
    Way way = wayPastPolicy(sandbox, destination, routing);
    if (!(way.route() instanceof Open open)) {
      return way;
    }
    return fence
        .whyNot(destination, open.addresses())
        .map(reason -> closed(destination, reason))
        .orElse(
            way.andWhile(
                () -> customs.fence(sandbox).whyNot(destination, open.addresses()).isEmpty()));
  }

  /** Asks the sandbox's environment only about what the rules for all would refuse. */
  private Way wayPastPolicy(SandboxId sandbox, Destination destination, Routing routing)
      throws InterruptedException {
    Route route = routing.by(router);
    List<Address> endpoints = route instanceof Open ? List.of() : switchboard.endpoints(sandbox);
    if (endpoints.isEmpty()) {
      return new Way(destination, route, () -> true);
    }
    List<Address> used =
        endpoints.stream().filter(each -> each.port() == destination.port()).toList();
    return new Way(
        destination,
        routing.by(router.granting(used)),
        () -> Set.copyOf(switchboard.endpoints(sandbox)).containsAll(used));
  }

  private static Way closed(Destination destination, String explanation) {
    return new Way(destination, new Closed(explanation), () -> false);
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
    if (request.address() == null) {
      return Optional.ofNullable(request.name());
    }
    OptionalInt number = SyntheticAddresses.numberOf(request.address());
    return number.isPresent() ? ledger.nameOf(sandbox, number.getAsInt()) : Optional.empty();
  }

  private static Destination destination(Greeting.Tcp request, Optional<String> name) {
    return new Destination(
        name.orElseGet(() -> requireNonNull(request.address()).getHostAddress()), request.port());
  }

  private void record(Attempt attempt, Way way) {
    record(
        attempt,
        way.destination(),
        way.route() instanceof Closed(String explanation) ? explanation : null);
  }

  private void record(Attempt attempt, Destination destination, @Nullable String refusal) {
    ledger.contacted(
        attempt.sandbox(),
        attempt.request().process(),
        new Step.Host(destination.host(), destination.port(), refusal == null, refusal));
  }

  private BooleanSupplier wanted(Attempt attempt, BooleanSupplier stands) {
    return () -> {
      try {
        return ledger.identify(attempt.request().token()).isPresent() && stands.getAsBoolean();
      } catch (RuntimeException e) {
        LOG.debug("A connection stays open, though its sandbox could not be checked", e);
        return true;
      }
    };
  }
}
