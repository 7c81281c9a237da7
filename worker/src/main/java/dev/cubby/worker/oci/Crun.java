package dev.cubby.worker.oci;

import dev.cubby.worker.linux.Program;
import dev.cubby.worker.linux.UserNamespace;
import dev.cubby.worker.linux.VersionNumbers;
import java.io.IOException;
import java.util.Optional;

/** Knows where crun may stand in for runc, whose own start is most of a sandbox's. */
public final class Crun {
  private Crun() {}

  /** Its version, unless it is missing or older than 1.8, or Cubby runs without root. */
  public static Optional<String> usable() throws IOException {
    if (UserNamespace.isNested() || Program.CRUN.find().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(Program.CRUN.version())
        .filter(version -> VersionNumbers.isAtLeast(version, 1, 8));
  }
}
