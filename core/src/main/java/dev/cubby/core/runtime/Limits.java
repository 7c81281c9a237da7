package dev.cubby.core.runtime;

/** What one sandbox may use. */
public record Limits(double cpus, long memoryBytes, int processes) {}
