package dev.cubby.core.runtime;

/** What one running sandbox uses. */
public record Consumption(long memoryBytes, long cpuMillis, int processes) {}
