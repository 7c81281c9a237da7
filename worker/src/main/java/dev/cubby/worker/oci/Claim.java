package dev.cubby.worker.oci;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Isolation;
import org.jspecify.annotations.Nullable;

/**
 * Makes a container a sandbox. It is written last in a start, so a later worker adopts the
 * containers that have a whole one and ends all others. It must stay readable across upgrades.
 *
 * @param pid of the host's process that stands for the guest
 * @param isolation null if it was written before there were levels
 */
record Claim(
    SandboxId sandbox,
    long epoch,
    DiskId disk,
    int pid,
    String token,
    @Nullable Isolation isolation) {}
