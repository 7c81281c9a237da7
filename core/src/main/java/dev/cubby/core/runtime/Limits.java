package dev.cubby.core.runtime;

/**
 * What one sandbox may use.
 *
 * @param diskBytes held by the runtime only where {@link Storage#hardQuota} says so
 */
public record Limits(double cpus, long memoryBytes, int processes, long diskBytes) {}
