package dev.cubby.sdk;

import java.util.List;

/** The calls on one sandbox's exposed ports. */
public final class PortClient {
  private final Transport transport;
  private final Route route;

  PortClient(Transport transport, Route route) {
    this.transport = transport;
    this.route = route;
  }

  /** Maps a free port of the server's 127.0.0.1 to a port in the sandbox. */
  public ExposedPort expose(int sandboxPort) {
    return expose(new ExposeRequest(sandboxPort, null, null));
  }

  /** The same request gives the same mapping. */
  public ExposedPort expose(ExposeRequest request) {
    return transport.post(route, request, ExposedPort.class);
  }

  public List<ExposedPort> list() {
    return transport.get(route, ExposedPortList.class).ports();
  }

  /** Closes every mapping to a port in the sandbox, with its connections. Safe to repeat. */
  public Removal delete(int sandboxPort) {
    return transport.delete(route.slash(Integer.toString(sandboxPort)), Removal.class);
  }

  /** Says what {@link #delete} would close. */
  public Removal deleteDryRun(int sandboxPort) {
    return transport.delete(
        route.slash(Integer.toString(sandboxPort)).with("dryRun", true), Removal.class);
  }
}
