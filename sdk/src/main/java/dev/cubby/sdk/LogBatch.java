package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries that an application adds to the logs. */
public record LogBatch(
    @Doc("The id or name of the sandbox that they are about, if any.") @Nullable String sandboxId,
    @Doc("What reports them, at most 63 characters.") @Nullable String service,
    @Doc("At most 1,000.") List<Item> entries) {

  /** One entry. Text beyond a limit is cut. */
  public record Item(
      @Doc("debug, info (default), warn or error; their usual synonyms are understood.")
          @Nullable String level,
      @Doc(value = "Up to 4,000 characters.", verbatim = true) String message,
      @Doc("Up to 8,000 characters.") @Nullable String stack,
      @Doc("The page that it happened on, up to 500 characters.") @Nullable String url) {}
}
