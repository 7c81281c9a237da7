package dev.cubby.sdk;

import java.util.List;

/** The calls on a project's environments. Changing them needs an owner's key. */
public final class EnvironmentClient {
  private static final Route ENVIRONMENTS = Route.of("/v1/environments");

  private final Transport transport;

  EnvironmentClient(Transport transport) {
    this.transport = transport;
  }

  public List<Environment> list() {
    return transport.get(ENVIRONMENTS, EnvironmentList.class).environments();
  }

  /** Makes an environment, or replaces the one of that name. */
  public Environment set(Environment environment) {
    return transport.post(ENVIRONMENTS, environment, Environment.class);
  }

  public Removal delete(String name) {
    return transport.delete(ENVIRONMENTS.id("environment", name), Removal.class);
  }

  /** Says what {@link #delete} would end. */
  public Removal deleteDryRun(String name) {
    return transport.delete(
        ENVIRONMENTS.id("environment", name).with("dryRun", true), Removal.class);
  }
}
