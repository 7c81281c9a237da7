package dev.cubby.worker.cgroup;

import dev.cubby.core.runtime.Limitation;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which limits this machine's cgroups can enforce.
 *
 * @param version 0 where none can be made
 */
public record Enforcement(
    int version, boolean cpu, boolean memory, boolean swap, boolean pids, boolean freezer) {
  static final Enforcement NONE = new Enforcement(0, false, false, false, false, false);

  /** What sandboxes are told of the rest. */
  public Set<Limitation> limitations() {
    return Map.of(
            Limitation.NO_CPU_LIMIT, cpu,
            Limitation.NO_MEMORY_LIMIT, memory,
            Limitation.NO_PROCESS_LIMIT, pids,
            Limitation.NO_FREEZING, freezer)
        .entrySet()
        .stream()
        .filter(enforced -> !enforced.getValue())
        .map(Map.Entry::getKey)
        .collect(Collectors.toUnmodifiableSet());
  }
}
