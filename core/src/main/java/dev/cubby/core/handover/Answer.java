package dev.cubby.core.handover;

import dev.cubby.sdk.Report;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a reviewer sends. */
public record Answer(
    Report.Verdict verdict,
    @Doc("At most 10,000 characters. A request for changes needs notes or a screenshot.")
        @Nullable String notes,
    @Doc("The reviewer's name, unless they are signed in.") @Nullable String author,
    @Doc("At most 6.") @Nullable List<Screenshot> screenshots) {
  /** A picture, with its marks drawn in. */
  @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy; never compared.
  public record Screenshot(
      @Doc("A PNG, JPEG, GIF or WebP of at most 600 KiB.") byte[] image,
      @Doc("At most 1,000 characters.") @Nullable String note) {}
}
