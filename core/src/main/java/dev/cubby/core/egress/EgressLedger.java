package dev.cubby.core.egress;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Step;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway must remember for longer than it runs. Called from many threads at once; when a
 * call throws, the connection or lookup behind it is refused.
 */
public interface EgressLedger {
  /** The names that one sandbox may look up in its life. */
  int MAX_NAMES = 10_000;

  /** The sandbox whose guest holds this token, unless it has ended. */
  Optional<SandboxId> identify(String token);

  /**
   * The number behind a name's synthetic address: stored, the same on every call, and counted from
   * 0 in each sandbox. Empty for a new name once the sandbox has {@link #MAX_NAMES}.
   */
  OptionalInt numberFor(SandboxId sandbox, String name);

  /** The name that {@link #numberFor} gave this number. */
  Optional<String> nameOf(SandboxId sandbox, int number);

  /**
   * Records one attempt, allowed or refused, before any bytes flow.
   *
   * @param process as the guest claims it, so it may be unknown or another sandbox's
   */
  void contacted(SandboxId sandbox, @Nullable ProcessId process, Step.Host host);
}
