package dev.cubby.worker.cgroup;

/** Which limits this machine's cgroups can enforce. */
public record Enforcement(int version, boolean cpu, boolean memory, boolean swap, boolean pids) {}
