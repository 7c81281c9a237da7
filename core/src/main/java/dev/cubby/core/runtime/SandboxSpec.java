package dev.cubby.core.runtime;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Isolation;

/**
 * What a runtime needs to start a sandbox.
 *
 * @param epoch orders the calls about one sandbox, so that a late one undoes no newer one
 */
public record SandboxSpec(
    SandboxId id, long epoch, DiskId disk, ImageDigest image, Limits limits, Isolation isolation) {}
