package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A named port in a sandbox. */
public record Service(
    String name,
    @Doc("Inside the sandbox, name:port reaches it.") int port,
    @Doc("The port on which its server listens, here or in fromBox.") @Nullable Integer targetPort,
    boolean web,
    @Doc("A web service's preview. Anyone who has it can open it.") @Nullable String url,
    @Doc(
            "Only with cmd or version. waiting: not started yet; starting: its port is not open"
                + " yet; retrying: it ended, and will be started again; stopped: its sandbox is"
                + " parked or has ended.")
        @Nullable State state,
    @Doc("Why it does not run, or has no url.") @Nullable String detail,
    @Nullable String cmd,
    @Doc("The latest run of cmd.") @Nullable String execId,
    @Doc("The sandbox that it is a link to, or that runs its version.") @Nullable String fromBox,
    @Nullable String version,
    @Nullable String externalUrl) {

  /** How a service that Cubby runs is doing. */
  public enum State {
    WAITING,
    STARTING,
    RUNNING,
    RETRYING,
    STOPPED
  }
}
