package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What cubby doctor says of the server's machine. */
public record HostReport(
    @Doc("False if a check failed, so that sandboxes cannot start.") boolean ready,
    @Doc("Only an owner gets those that describe the machine.") List<Check> checks) {
  /** One thing that was looked at. */
  public record Check(
      String name, Level level, String detail, @Doc("What fixes it.") @Nullable String remedy) {}

  /** How much a check's result matters. */
  public enum Level {
    OK,
    WARNING,
    FAILED
  }
}
