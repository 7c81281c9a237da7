package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Asks to run code in a context, whose variables last from one cell to the next. */
public record CellRequest(
    @Doc(
            value =
                "The code; the value of its last expression is returned. Empty code runs nothing,"
                    + " and waits for the context's latest cell.",
            verbatim = true)
        String code,
    @Doc(
            "python, javascript, typescript, bash, or that of another Jupyter kernel in the"
                + " sandbox. Default: the context's, else python.")
        @Nullable String language,
    @Doc(
            "Names a context, which is made on first use: up to 64 letters, digits, dots, hyphens"
                + " and underscores. Default: the language's name.")
        @Nullable String context,
    @Doc(
            "Seconds to wait (default 45). After that the call returns stillRunning and the cell"
                + " goes on.")
        @Nullable Double waitSec) {

  /** In the context {@code python}. */
  public static CellRequest of(String code) {
    return new CellRequest(code, null, null, null);
  }

  public CellRequest withLanguage(@Nullable String chosen) {
    return new CellRequest(code, chosen, context, waitSec);
  }

  public CellRequest withContext(@Nullable String name) {
    return new CellRequest(code, language, name, waitSec);
  }

  public CellRequest withWait(Duration wait) {
    return new CellRequest(code, language, context, Durations.seconds(wait));
  }
}
