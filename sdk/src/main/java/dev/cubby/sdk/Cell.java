package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one piece of code has given so far. */
public record Cell(
    @Doc("Whether it ended with no error; absent while it runs.") @Nullable Boolean ok,
    boolean stillRunning,
    @Doc("What else the caller should know.") @Nullable String notice,
    @Doc("Its last expression, as text.") @Nullable String value,
    @Nullable Failure error,
    String stdout,
    String stderr,
    @Doc("What it showed, in order. A value is among them only if it is more than text.")
        List<Display> displays,
    @Doc("Whether text was cut. The log of its command has all that it printed.") boolean truncated,
    String context,
    String language,
    @Doc("The command that stands for it. Stopping that interrupts the cell.") String execId,
    String stepId,
    String dashboardUrl) {

  /** What the code threw. */
  public record Failure(String name, String message, String traceback) {}

  /** One table, chart or other thing that was shown. */
  public record Display(
      @Nullable String text,
      @Doc("Left out if it is over 64 KiB.") @Nullable String html,
      @Doc("A PNG or JPEG.") @Nullable Artifact image) {}
}
