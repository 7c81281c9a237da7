package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One command of a sandbox. */
public record ProcessInfo(
    String execId,
    String cmd,
    ProcessStatus status,
    @Nullable Integer exitCode,
    boolean background,
    Instant startedAt,
    @Nullable Instant finishedAt,
    @Doc("What still runs under it, also after the command itself has ended.")
        List<Child> children) {

  /** A live process inside the sandbox. */
  public record Child(int pid, String command) {}
}
