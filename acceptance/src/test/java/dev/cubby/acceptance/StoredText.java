package dev.cubby.acceptance;

import java.util.List;

/** Searches all that an installation has written: its store, logs, disks and snapshots. */
final class StoredText {
  private StoredText() {}

  /** Each occurrence, as {@code path:text}. */
  static List<String> find(TestInstallation cubby, String... texts) {
    // Only the worker has the pool of disks mounted.
    String root = "/proc/%d/root".formatted(cubby.pid(TestInstallation.Part.WORKER));
    return Outcome.of(
            "grep",
            "-raoF",
            "--devices=skip",
            "--exclude-dir=images",
            "--exclude=pool.btrfs",
            String.join("\n", texts),
            root + cubby.data(),
            cubby.installation().run().toString())
        .stdout()
        .lines()
        .toList();
  }
}
