package dev.cubby.sdk;

import java.util.List;

/** The toolchains that a start can ask for, by name. */
public record ToolchainList(List<Toolchain> toolchains) {}
