package dev.cubby.core.expose;

import dev.cubby.core.id.SandboxId;

/** An exposed port as stored. */
record Mapping(Endpoint endpoint, SandboxId sandbox, int sandboxPort) {
  /** Whether it is what a caller asks for who would take any free port, or just this one. */
  boolean satisfies(Mapping wish) {
    int port = wish.endpoint.port() == 0 ? endpoint.port() : wish.endpoint.port();
    return equals(wish.on(port));
  }

  Mapping on(int hostPort) {
    return new Mapping(new Endpoint(endpoint.host(), hostPort), sandbox, sandboxPort);
  }
}
