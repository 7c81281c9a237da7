package dev.cubby.worker.oci;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;

/**
 * Makes a container a sandbox. It is written last in a start, so a later worker adopts the
 * containers that have a whole one and ends all others. It must stay readable across upgrades.
 *
 * @param pid the guest's process id on the host
 */
record Claim(SandboxId sandbox, long epoch, DiskId disk, int pid, String token) {}
