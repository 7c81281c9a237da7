package dev.cubby.sdk;

import java.util.List;

/** Every command that still has live processes, and the latest finished ones; newest first. */
public record ProcessList(List<ProcessInfo> processes) {}
