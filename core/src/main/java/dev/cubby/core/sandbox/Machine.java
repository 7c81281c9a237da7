package dev.cubby.core.sandbox;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.SandboxRuntime;

/** What runs sandboxes and keeps their disks and images. */
public record Machine(SandboxRuntime runtime, Disks disks, Images images) {}
