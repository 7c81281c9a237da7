package dev.cubby.core.file;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.process.Processes;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/**
 * The polled disk quota. A sandbox that has grown past its limit has its commands stopped; one that
 * is merely still over it may run more, so that it can delete files.
 */
public final class DiskQuota {
  private final Context context;
  private final Disks disks;
  private final Processes processes;
  private final Set<SandboxId> wereBusy = new HashSet<>();
  private Instant lastPoll = Instant.EPOCH;

  public DiskQuota(Context context, Disks disks, Processes processes) {
    this.context = context;
    this.disks = disks;
    this.processes = processes;
  }

  /** Measures each sandbox that may have changed since the last poll. For one thread. */
  public void poll() {
    Instant since = lastPoll;
    Set<SandboxId> busyBefore = Set.copyOf(wereBusy);
    lastPoll = context.now();
    wereBusy.clear();
    for (SandboxRow sandbox :
        context.store().read(db -> SandboxTable.held(db, context.holder(), SandboxStatus.READY))) {
      if (processes.isBusy(sandbox.id())) {
        wereBusy.add(sandbox.id());
      }
      if (wereBusy.contains(sandbox.id())
          || busyBefore.contains(sandbox.id())
          || !sandbox.lastUsedAt().isBefore(since.minusMillis(1))) {
        measure(sandbox);
      }
    }
  }

  /** Refuses a write to a sandbox that was over its limit when last measured. */
  static void requireRoom(SandboxRow sandbox) {
    long used = requireNonNullElse(sandbox.diskBytes(), 0L);
    if (used > limit(sandbox)) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          full(sandbox, used),
          "Delete files with a command, then retry after the next measurement, some seconds"
              + " later.");
    }
  }

  private void measure(SandboxRow sandbox) {
    long used = disks.usedBytes(sandbox.disk());
    context.store().change(db -> SandboxTable.recordDiskBytes(db, sandbox.id(), used));
    if (used > Math.max(limit(sandbox), requireNonNullElse(sandbox.diskBytes(), 0L))) {
      // In the background, so that one guest that stalls cannot shield the others from the quota.
      Running.of(sandbox)
          .ifPresent(running ->
              context
                  .background()
                  .execute(() ->
                      processes.stopAll(
                          running,
                          full(sandbox, used)
                              + " Its commands were stopped; delete files before you go on.")));
    }
  }

  private static long limit(SandboxRow sandbox) {
    return sandbox.resources().diskMiB() << 20;
  }

  private static String full(SandboxRow sandbox, long used) {
    return "The sandbox's disk is full: it uses %s, and its limit is %s."
        .formatted(Texts.bytes(used), Texts.bytes(limit(sandbox)));
  }
}
