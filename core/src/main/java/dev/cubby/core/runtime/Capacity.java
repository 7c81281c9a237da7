package dev.cubby.core.runtime;

/** What a runtime has for all its sandboxes together. */
public record Capacity(int cpus, long memoryBytes) {}
