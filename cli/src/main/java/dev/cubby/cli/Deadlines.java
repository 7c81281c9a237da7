package dev.cubby.cli;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a sandbox end by itself. */
final class Deadlines {
  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "End it and delete its files after this long, such as 90s or 2h.")
  @Nullable Duration ttl;

  @Option(
      names = "--idle-timeout",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "End it and delete its files once it has been idle for this long.")
  @Nullable Duration idleTimeout;
}
