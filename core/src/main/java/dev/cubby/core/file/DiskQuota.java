package dev.cubby.core.file;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.process.Processes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.Reconciler;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The polled disk quota. A sandbox that has grown past its limit is parked, which needs no help
 * from its guest. One that is merely still over it may run, so that it can delete files.
 */
public final class DiskQuota {
  private static final Logger LOG = LoggerFactory.getLogger(DiskQuota.class);

  private final Context context;
  private final Machine machine;
  private final Reconciler reconciler;
  private final Processes processes;
  private final Map<SandboxId, Mark> measuredAt = new HashMap<>();

  /** A sandbox that has used no CPU and had no call has written nothing. */
  private record Mark(long cpuMillis, Instant lastUsedAt) {}

  public DiskQuota(Context context, Machine machine, Reconciler reconciler, Processes processes) {
    this.context = context;
    this.machine = machine;
    this.reconciler = reconciler;
    this.processes = processes;
  }

  /** Measures each sandbox that may have changed since it was last measured. For one thread. */
  public void poll() {
    List<SandboxRow> ready =
        context.store().read(db -> SandboxTable.held(db, context.holder(), SandboxStatus.READY));
    measuredAt.keySet().retainAll(ready.stream().map(SandboxRow::id).collect(Collectors.toSet()));
    for (SandboxRow sandbox : ready) {
      try {
        machine
            .runtime()
            .consumption(sandbox.id())
            .ifPresent(used -> check(sandbox, new Mark(used.cpuMillis(), sandbox.lastUsedAt())));
      } catch (CubbyException e) {
        if (e.code() == ErrorCode.UNAVAILABLE) {
          throw e;
        }
        LOG.warn("The disk of {} could not be measured: {}", sandbox.id(), e.getMessage());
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

  private void check(SandboxRow sandbox, Mark mark) {
    // A count of 0 may also be that of a machine that does not count.
    if (mark.cpuMillis() > 0 && mark.equals(measuredAt.get(sandbox.id()))) {
      return;
    }
    long used = measure(sandbox);
    measuredAt.put(sandbox.id(), mark);
    if (used > Math.max(limit(sandbox), requireNonNullElse(sandbox.diskBytes(), 0L))) {
      String reason =
          full(sandbox, used) + " All its processes were ended; delete files before you go on.";
      processes.announceEnd(sandbox.id(), reason);
      reconciler.halt(sandbox, reason);
      measure(sandbox); // What it wrote until then must not count as new growth.
    }
  }

  private long measure(SandboxRow sandbox) {
    long used = machine.disks().usedBytes(sandbox.disk());
    context.store().change(db -> SandboxTable.recordDiskBytes(db, sandbox.id(), used));
    return used;
  }

  private static long limit(SandboxRow sandbox) {
    return sandbox.resources().diskMiB() << 20;
  }

  private static String full(SandboxRow sandbox, long used) {
    return "The sandbox's disk is full: it uses %s, and its limit is %s."
        .formatted(Texts.bytes(used), Texts.bytes(limit(sandbox)));
  }
}
