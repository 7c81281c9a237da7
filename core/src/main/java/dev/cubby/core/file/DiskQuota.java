package dev.cubby.core.file;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestFiles;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.sandbox.DiskTable;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures disks, and holds their quota where the driver cannot. Then a sandbox that has grown past
 * its limit, or into the host's reserve, is parked, which needs no help from its guest. One that is
 * merely still over it may run, so that it can delete files.
 */
public final class DiskQuota {
  private static final Logger LOG = LoggerFactory.getLogger(DiskQuota.class);

  private static final int AT_ONCE = 32;

  private final Context context;
  private final Machine machine;
  private final Rests rests;
  private final Map<SandboxId, Mark> measuredAt = new ConcurrentHashMap<>();
  private final Set<SandboxId> busy = ConcurrentHashMap.newKeySet();
  private final Semaphore turns = new Semaphore(AT_ONCE, true);

  /** A sandbox that has used no CPU and had no call has written nothing. */
  private record Mark(long cpuMillis, Instant lastUsedAt) {}

  public DiskQuota(Context context, Machine machine, Rests rests) {
    this.context = context;
    this.machine = machine;
    this.rests = rests;
  }

  /** Measures each sandbox that may have changed since it was last measured. For one thread. */
  public void poll() {
    List<SandboxRow> ready =
        context.store().read(db -> SandboxTable.held(db, context.holder(), SandboxStatus.READY));
    measuredAt.keySet().retainAll(ready.stream().map(SandboxRow::id).collect(Collectors.toSet()));
    for (SandboxRow sandbox : ready) {
      if (!machine.has(Limitation.FILES_ON_ONE_NODE)) {
        poll(sandbox);
      } else if (busy.add(sandbox.id())) { // There its own guest is asked, which may stall.
        context
            .background()
            .execute(() -> {
              turns.acquireUninterruptibly();
              try {
                poll(sandbox);
              } finally {
                busy.remove(sandbox.id());
                turns.release();
              }
            });
      }
    }
  }

  private void poll(SandboxRow sandbox) {
    try {
      machine
          .runtime()
          .cpuMillis(sandbox.id())
          .ifPresent(used -> check(sandbox, new Mark(used, sandbox.lastUsedAt())));
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      LOG.warn("The disk of {} could not be measured: {}", sandbox.id(), e.getMessage());
    }
  }

  /** Refuses a write to a sandbox that is over a limit which the driver does not hold. */
  void requireRoom(SandboxRow sandbox) {
    if (requireNonNullElse(sandbox.disk().bytes(), 0L) > limit(sandbox)) {
      long used = measure(sandbox);
      if (used > limit(sandbox)) {
        throw refusal(sandbox, used);
      }
    }
  }

  /** Adds the usage and the limit to a guest's word that a write found no room. */
  CubbyException explained(SandboxRow sandbox, CubbyException failure) {
    return GuestFiles.isDiskFull(failure) ? refusal(sandbox, measure(sandbox)) : failure;
  }

  /** Tells a full disk from the other things that are too large. */
  public static boolean isFull(CubbyException failure) {
    return failure.getCause() instanceof Full;
  }

  private static final class Full extends Exception {
    private static final long serialVersionUID = 1;
  }

  private static CubbyException refusal(SandboxRow sandbox, long used) {
    return new CubbyException(
        ErrorCode.TOO_LARGE,
        full(sandbox, used),
        "Delete files with a command, then retry.",
        new Full());
  }

  private void check(SandboxRow sandbox, Mark mark) {
    // A count of 0 may also be that of a machine that does not count.
    if (mark.cpuMillis() > 0 && mark.equals(measuredAt.get(sandbox.id()))) {
      return;
    }
    long used = measure(sandbox);
    measuredAt.put(sandbox.id(), mark);
    if (used <= requireNonNullElse(sandbox.disk().bytes(), 0L)) {
      return;
    }
    Storage storage = machine.disks().storage();
    if (!storage.hardQuota() && used > limit(sandbox)) {
      halt(sandbox, full(sandbox, used));
    } else if (storage.poolBytes() == 0
        && storage.hostFreeBytes() < context.settings().get(Settings.DISK_RESERVE)
        && sandbox.disk().bytes() != null) {
      halt(
          sandbox,
          "Cubby's machine is nearly out of disk space, and this sandbox was still growing.");
    }
  }

  private void halt(SandboxRow sandbox, String why) {
    rests.halt(sandbox, why + " All its processes were ended; delete files before you go on.");
    measure(sandbox); // What it wrote until then must not count as new growth.
  }

  private long measure(SandboxRow sandbox) {
    long used = machine.disks().usedBytes(sandbox.disk().id());
    context.store().change(db -> DiskTable.recordBytes(db, sandbox.id(), used));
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
