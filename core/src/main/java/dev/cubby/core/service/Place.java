package dev.cubby.core.service;

import dev.cubby.core.id.SandboxId;

/** A port of a sandbox. */
public record Place(SandboxId sandbox, int port) {}
