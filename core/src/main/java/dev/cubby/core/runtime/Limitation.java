package dev.cubby.core.runtime;

import dev.cubby.sdk.Isolation;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A way in which a machine, or a level of isolation, does less than a local container of root's.
 * Each is shown to callers.
 */
public enum Limitation {
  NO_FREEZING(
      "It cannot be frozen. It keeps running while idle until it is parked, and a pause parks it,"
          + " which ends its processes."),
  NO_AUTOMATIC_CHECKPOINTS(
      "Steps get no automatic checkpoints. Save one before a step that you may want to undo."),
  COPIED_SNAPSHOTS(
      "A checkpoint, fork, rewind, park or wake copies its changed files, one by one, so stop what"
          + " writes to them first. Sockets, paths over 4,090 bytes, /etc/hosts, /etc/hostname and"
          + " /etc/resolv.conf are not kept."),
  FILES_ON_ONE_NODE(
      "If its node is lost, or evicts it for memory or disk, it is interrupted, and what it wrote"
          + " since it was last saved or parked is lost."),
  FATAL_OUT_OF_MEMORY(
      "Running out of memory may end the whole sandbox, as interrupted, and not only one command."),
  PROXIED_EGRESS(
      "Programs reach its services and port 443 of any host directly, and everything else only"
          + " through the proxy in HTTP_PROXY and HTTPS_PROXY. For 5 minutes after a name is used"
          + " directly, no server in it can take that port on all addresses."),
  NO_MEMORY_LIMIT("It can use all of its machine's memory, whatever its resources say."),
  NO_CPU_LIMIT("It can use all of its machine's CPUs, whatever its resources say."),
  NO_FOLDER_RENAMES(
      "rename() of a folder that came with its image fails with EXDEV. mv copies it instead."),
  NO_PROCESS_LIMIT("Its limit on processes is its machine's, not the one in its resources."),
  PORTS_ON_REPLICAS(
      "An exposed port opens on the server's pods, so it is reached through kubectl port-forward."),
  UNENFORCED_NETWORK(
      "This cluster does not enforce NetworkPolicy, so a program can go around the egress rules."),
  EMULATED_KERNEL(
      Isolation.GVISOR,
      "System calls and file access are slower, and some rare calls are missing. Its usage of"
          + " memory and processes includes gVisor's own."),
  NO_SETUID(
      Isolation.GVISOR,
      "Setuid does nothing, so sudo works only for root. Run such commands with user: root."),
  ALL_PROCESSES_AT_RISK(
      Isolation.GVISOR,
      "Running out of memory, killing process 1, or forking far past the limit on processes, as"
          + " root can, ends all its processes and parks it. Its files are kept."),
  HIDDEN_LIMITS(
      Isolation.GVISOR,
      "Programs cannot read its limit on memory, so tell Java and the like their heap's size."),
  PLAIN_FILES(
      Isolation.GVISOR,
      "Files cannot be given extended attributes or ACLs. Named pipes are not kept by a checkpoint"
          + " or a park."),
  LOOPBACK_ONLY(
      Isolation.GVISOR,
      "Its only interface is lo. Connections out work, but a program may take it to be offline,"
          + " and a ping to any address is answered from inside."),
  GUESSED_HOSTS(
      Isolation.GVISOR,
      "While several commands run, a host that one contacts may be listed on another's step.");

  private final @Nullable Isolation cause;
  private final String effect;

  Limitation(String effect) {
    this(null, effect);
  }

  Limitation(@Nullable Isolation cause, String effect) {
    this.cause = cause;
    this.effect = effect;
  }

  /** Those of every sandbox with this isolation, in order. */
  public static List<Limitation> of(Isolation isolation) {
    return Stream.of(values()).filter(each -> each.cause == isolation).toList();
  }

  /** What it means for a sandbox, in words for whoever uses it. */
  public String effect() {
    return effect;
  }
}
