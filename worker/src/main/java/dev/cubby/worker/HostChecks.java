package dev.cubby.worker;

import java.nio.file.Path;
import java.util.List;

/** Finds what this machine lacks for running sandboxes, and what it cannot enforce. */
public final class HostChecks {
  private HostChecks() {}

  public static List<Finding> run(Path data) {
    return List.of(Finding.failed("worker", "This build has no runtime.", "Update Cubby."));
  }
}
