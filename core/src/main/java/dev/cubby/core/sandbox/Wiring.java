package dev.cubby.core.sandbox;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EnvironmentStatus;
import dev.cubby.sdk.ServiceLink;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What connects sandboxes to the world, as far as their lives need to know: services, environments,
 * secrets and egress rules.
 */
public interface Wiring {

  /** Records something for a new sandbox, in the transaction that makes it. */
  interface Fitting {
    Fitting NONE = (_, _) -> {};

    void apply(Sql db, SandboxId sandbox);

    default Fitting and(Fitting next) {
      return (db, sandbox) -> {
        apply(db, sandbox);
        next.apply(db, sandbox);
      };
    }
  }

  /** What a start asked for. {@code env} has its environment's variables below its own. */
  record Asked(Map<String, String> env, Fitting fitting) {}

  /** What callers see of it. */
  record Shown(
      ServiceList services,
      @Nullable List<ServiceLink> links,
      @Nullable EnvironmentStatus environment,
      @Nullable List<String> secrets,
      @Nullable Egress egress) {}

  /** Throws if the request's services, environment or secrets cannot be had. */
  Asked check(Caller caller, StartRequest request);

  /** For a fork: all of the same, with previews of its own. */
  Fitting copyOf(SandboxId source);

  /**
   * For a start that an existing sandbox stands in for: adds the services and secrets that it
   * lacks, and sets its egress.
   */
  void complete(Caller caller, SandboxRow found, StartRequest request);

  /** Returns once no service of a ready sandbox is on its way up, or {@code patience} is over. */
  void awaitServices(SandboxId sandbox, Duration patience);

  /** With {@code whole}, also what only a status call shows. */
  Shown show(SandboxRow sandbox, boolean whole);
}
