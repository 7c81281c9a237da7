package dev.cubby.core.egress;

import dev.cubby.core.egress.Router.Closed;
import dev.cubby.core.egress.Router.Open;
import dev.cubby.core.egress.Router.Route;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries a sandbox's TCP connections: name it, decide, record, dial, copy. */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  private final EgressLedger ledger;
  private final Router router;
  private final Relay relay;

  Connections(EgressLedger ledger, Router router, Relay relay) {
    this.ledger = ledger;
    this.router = router;
    this.relay = relay;
  }

  void carry(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest)
      throws IOException, InterruptedException {
    Optional<String> name = nameBehind(sandbox, request);
    Destination destination = destination(request, name);
    Route route;
    if (name.isPresent()) {
      route = router.toName(sandbox, destination);
    } else if (SyntheticAddresses.contains(request.address())) {
      route = new Closed("no name has that address in this sandbox. Connect by name.");
    } else {
      route = router.toAddresses(destination, List.of(request.address()));
    }
    record(sandbox, request, destination, route instanceof Open);
    switch (route) {
      case Closed(String explanation) -> Refusal.send(guest, destination, explanation);
      case Open open -> {
        try (SocketChannel server = dial(sandbox, destination, open, guest)) {
          Greeting.answer(guest, true);
          relay.join(guest, server, () -> isAlive(request.token()), () -> {});
        }
      }
    }
  }

  /** Refuses a connection that the sandbox has no room for, without waiting for anything of it. */
  void turnAway(SandboxId sandbox, Greeting.Tcp request, SocketChannel guest) throws IOException {
    record(sandbox, request, destination(request, nameBehind(sandbox, request)), false);
    Greeting.answer(guest, false);
  }

  private SocketChannel dial(
      SandboxId sandbox, Destination destination, Open route, SocketChannel guest)
      throws IOException, InterruptedException {
    try {
      return router.dial(sandbox, destination, route);
    } catch (IOException e) {
      Greeting.answer(guest, false);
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

  private void record(
      SandboxId sandbox, Greeting.Tcp request, Destination destination, boolean allowed) {
    ledger.contacted(
        sandbox, request.process(), new Step.Host(destination.host(), destination.port(), allowed));
  }

  private boolean isAlive(String token) {
    try {
      return ledger.identify(token).isPresent();
    } catch (RuntimeException e) {
      LOG.debug("A connection stays open, though its sandbox could not be checked", e);
      return true;
    }
  }
}
