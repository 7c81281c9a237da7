package dev.cubby.core.runtime;

import dev.cubby.sdk.Isolation;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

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
      "System calls and file access are slower, and some rare calls are missing. Its usage of"
          + " memory and processes includes gVisor's own.",
      Isolation.GVISOR),
  NO_SETUID(
      "Setuid does nothing, so sudo works only for root. Run such commands with user: root.",
      Isolation.GVISOR),
  ALL_PROCESSES_AT_RISK(
      "Running out of memory, killing process 1, or forking far past the limit on processes, as"
          + " root can, ends all its processes and parks it. Its files are kept.",
      Isolation.GVISOR),
  HIDDEN_LIMITS(
      "Programs cannot read its limit on memory, so tell Java and the like their heap's size.",
      Isolation.GVISOR),
  PLAIN_FILES(
      "Files cannot be given extended attributes or ACLs. Named pipes are not kept by a checkpoint"
          + " or a park.",
      Isolation.GVISOR),
  LOOPBACK_ONLY(
      "Its only interface is lo. Connections out work, but a program may take it to be offline,"
          + " and a ping to any address is answered from inside.",
      Isolation.GVISOR),
  GUESSED_HOSTS(
      "While several commands run, a host that one contacts may be listed on another's step.",
      Isolation.GVISOR,
      Isolation.MICROVM),
  SHARED_FILES(
      "Its files are shared from the host, so work on many small ones is slower. They take no"
          + " devices, overlay or O_TMPFILE, and a file of the image may change its inode number"
          + " once it is written.",
      Isolation.MICROVM),
  UNGUARDED_KERNEL(
      "Root can change its kernel, mounts, firewall and limit on processes. What is on another"
          + " mount is in no checkpoint, and blocking eth0 cuts the sandbox off until it is"
          + " parked.",
      Isolation.MICROVM);

  private final String effect;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<Isolation> causes;

  Limitation(String effect, Isolation... causes) {
    this.effect = effect;
    this.causes = Set.of(causes);
  }

  /** Those of every sandbox with this isolation, in order. */
  public static List<Limitation> of(Isolation isolation) {
    return Stream.of(values()).filter(each -> each.causes.contains(isolation)).toList();
  }

  /** What it means for a sandbox, in words for whoever uses it. */
  public String effect() {
    return effect;
  }
}
