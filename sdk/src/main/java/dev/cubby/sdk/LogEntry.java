package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One thing that a service, a background command, a previewed page or an application reported. */
public record LogEntry(
    Instant at,
    Level level,
    Source source,
    @Nullable String sandboxId,
    @Nullable String service,
    String message,
    @Doc("Where an error was thrown, as file:line, through source maps where there are any.")
        @Nullable String location,
    @Nullable String stack,
    @Doc("The page that reported it.") @Nullable String url,
    @Doc("The command that wrote it.") @Nullable String execId,
    @Doc("Among errors: how often it happened. The other fields are of the last time.")
        @Nullable Long count,
    @Doc("Among errors: the first time.") @Nullable Instant firstAt) {

  /** For a command's output, this is judged from the text. */
  public enum Level {
    DEBUG,
    INFO,
    WARN,
    ERROR
  }

  /** Who reported an entry. */
  public enum Source {
    SERVICE,
    PROCESS,
    PAGE,
    INGEST
  }
}
