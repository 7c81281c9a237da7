package dev.cubby.sdk;

import java.util.List;

/** The calls on a project's secrets. Changing them needs the scope admin. */
public final class SecretClient {
  private static final Route SECRETS = Route.of("/v1/secrets");

  private final Transport transport;

  SecretClient(Transport transport) {
    this.transport = transport;
  }

  public List<Secret> list() {
    return transport.get(SECRETS, SecretList.class).secrets();
  }

  /** Makes or replaces secrets, and returns those. */
  public List<Secret> set(SecretRequest request) {
    return transport.postAgainIfLost(SECRETS, request, null, SecretList.class).secrets();
  }

  public Removal delete(String name) {
    return transport.delete(SECRETS.id("secret", name), Removal.class);
  }

  /** Says what {@link #delete} would end. */
  public Removal deleteDryRun(String name) {
    return transport.delete(SECRETS.id("secret", name).with("dryRun", true), Removal.class);
  }
}
