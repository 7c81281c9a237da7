package dev.cubby.acceptance;

import java.util.List;

/** Searches all that an installation has written: its store, logs, disks and snapshots. */
final class StoredText {
  /** The pool of disks is mounted only behind a descriptor of the worker's. */
  private static final String SEARCH =
      """
      grep -raoF --devices=skip --exclude-dir=images --exclude=pool.btrfs "$1" "$2" "$3" \\
        $(find /proc/$0/fd -lname '*/worker/pool' -printf '%p/ ')
      """;

  private StoredText() {}

  /** Each occurrence, as {@code path:text}. */
  static List<String> find(TestInstallation cubby, String... texts) {
    return Outcome.of(
            "sh",
            "-c",
            SEARCH,
            Long.toString(cubby.pid(TestInstallation.Part.WORKER)),
            String.join("\n", texts),
            cubby.data().toString(),
            cubby.installation().run().toString())
        .stdout()
        .lines()
        .toList();
  }
}
