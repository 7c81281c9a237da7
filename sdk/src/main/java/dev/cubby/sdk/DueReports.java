package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reports that a supervisor has yet to deliver. */
public record DueReports(
    String project,
    @Doc("The oldest 100, in order.") List<Due> reports,
    @Doc("How many more wait for a member's approval.") int held) {
  /** One report. */
  public record Due(
      String reportId,
      @Doc("The turn in which the agent last read it.") @Nullable Integer readInTurn) {}
}
