package dev.cubby.core.build;

import dev.cubby.core.guest.Allowance;
import dev.cubby.core.guest.GuestTrees;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/** All that a build's result is taken to depend on. */
final class Inputs {
  /** Raise it when the key or the form of a parcel changes. */
  private static final int VERSION = 1;

  private static final int MAX_FILES = 500_000;
  private static final long MAX_BYTES = 2L << 30;

  /** Files get their times from a clock that lags by up to a tick of the kernel. */
  private static final Duration CLOCK_LAG = Duration.ofMillis(10);

  private Inputs() {}

  static GuestTrees.Fingerprint read(
      GuestTrees trees, Layout layout, Instant since, Duration patience) {
    return trees.fingerprint(
        layout.dir(),
        layout.leftOut(),
        since.minus(CLOCK_LAG),
        new Allowance(MAX_FILES, MAX_BYTES, patience));
  }

  /** A build may bake a secret into its output, so each counts, by when it was set. */
  static String key(
      SandboxRow sandbox,
      Run run,
      String cmd,
      Map<String, String> secrets,
      Map<String, String> callerEnv) {
    Map<String, String> env = new TreeMap<>(sandbox.env());
    env.putAll(secrets);
    env.putAll(callerEnv);
    return DigestUtils.sha256Hex(
        Json.MAPPER.writeValueAsBytes(
            List.of(
                VERSION,
                sandbox.image().digest(),
                run.user(),
                env,
                cmd,
                run.layout().dir(),
                run.layout().out(),
                run.inputs())));
  }
}
