package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of a sandbox's timeline. */
public record Step(
    String id,
    Instant at,
    @Doc(
            "start, exec, write, edit, upload, mkdir, move, remove, export, build, finish (of a"
                + " long command), kill, save, rewind, fork, renew, expose, wire, service (Cubby"
                + " ran its cmd), device, secret, egress, scene, shot, input, cdp, control (a"
                + " person used the screen), takeover, review, answer (of a person), freeze, park,"
                + " wake or stop; more may be added.")
        String kind,
    String summary,
    @Nullable String note,
    @Doc("Whether it succeeded; absent while it runs.") @Nullable Boolean ok,
    @Doc("The name of the key or member that did it, or cubby.") String actor,
    @Doc("The command that it ran, if any.") @Nullable String execId,
    @Doc("In a list of steps: the whole command, where summary is cut short.")
        @Nullable String command,
    @Doc("That of its command.") @Nullable Integer exitCode,
    @Doc("How long its command ran.") @Nullable Long durationMs,
    @Doc("The hosts that it contacted or tried to.") List<Host> hosts,
    @Doc("The checkpoint that holds the disk just after it, while that is kept.")
        @Nullable String checkpoint,
    @Doc("False if its checkpoint and changes may hold other steps' work too.")
        @Nullable Boolean exact,
    @Doc("The files that it changed. They need checkpoints, and are known a moment after it ends.")
        @Nullable FileChanges changes,
    @Doc("Present if it changed the screen, and a small picture of that is kept.")
        @Nullable Boolean thumbnail) {

  /** A destination of a sandbox's outbound connections. */
  public record Host(
      String host,
      @Doc("0 if the name's lookup was refused.") int port,
      boolean allowed,
      @Doc("Why it was refused.") @Nullable String reason) {}
}
