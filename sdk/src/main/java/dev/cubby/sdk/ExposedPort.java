package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A raw TCP mapping into a sandbox, with no authentication. It ends with the sandbox. */
public record ExposedPort(
    @Doc("An address of the machine that runs Cubby.") String host,
    int hostPort,
    String sandboxId,
    int sandboxPort,
    @Doc("Why it takes no connections at present.") @Nullable String detail) {
  /** Such as {@code 127.0.0.1:8080} or {@code [::1]:8080}. */
  public String address() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + hostPort;
  }
}
