package dev.cubby.core.runtime;

/** A way in which a machine does less than a local one with root. Each is shown to callers. */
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
      "This cluster does not enforce NetworkPolicy, so a program can go around the egress rules.");

  private final String effect;

  Limitation(String effect) {
    this.effect = effect;
  }

  /** What it means for a sandbox, in words for whoever uses it. */
  public String effect() {
    return effect;
  }
}
