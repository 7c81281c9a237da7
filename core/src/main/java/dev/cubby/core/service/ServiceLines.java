package dev.cubby.core.service;

import dev.cubby.core.device.DeviceTable;
import dev.cubby.core.egress.Address;
import dev.cubby.core.egress.Switchboard;
import dev.cubby.core.egress.Switchboard.Line;
import dev.cubby.core.environment.EnvironmentTable;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** Tells the egress gateway what the names of services and devices lead to. */
final class ServiceLines implements Switchboard {
  private final Store store;
  private final Dialer dialer;
  private final Authorities authorities;

  ServiceLines(Store store, Dialer dialer, Authorities authorities) {
    this.store = store;
    this.dialer = dialer;
    this.authorities = authorities;
  }

  @Override
  public Optional<Line> line(SandboxId sandbox, String name) {
    return store.read(db ->
        ServiceTable.find(db, sandbox, name)
            .map(ServiceLines::line)
            .or(() ->
                DeviceTable.lentTo(db, sandbox, name)
                    .map(address -> new Lent(DeviceTable.PORT, address))));
  }

  @Override
  public Call dial(SandboxId sandbox, String name) {
    ServiceRow service =
        store
            .read(db -> ServiceTable.find(db, sandbox, name))
            .filter(row -> row.spec().externalUrl() == null)
            .orElseThrow(() ->
                CubbyException.notFound("The service has just been changed.", "Connect again."));
    Dialer.Dialled dialled = dialer.dial(service);
    SandboxId server = dialled.place().sandbox();
    return new Call(
        dialled.channel(), server.equals(sandbox) ? () -> {} : () -> dialer.noteTraffic(server));
  }

  @Override
  public List<Address> endpoints(SandboxId sandbox) {
    return store.read(db -> EnvironmentTable.endpointsOf(db, sandbox));
  }

  @Override
  public SSLContext tls() {
    return authorities.context();
  }

  private static Line line(ServiceRow service) {
    Spec spec = service.spec();
    if (spec.externalUrl() != null) {
      return new External(spec.port(), URI.create(spec.externalUrl()));
    }
    return new Inside(spec.port(), spec.local() && spec.port() == spec.targetPort(), spec.target());
  }
}
