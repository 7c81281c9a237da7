package dev.cubby.core.runtime;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;

/** What a runtime needs to start a sandbox. */
public record SandboxSpec(SandboxId id, DiskId disk, ImageDigest image, Limits limits) {}
