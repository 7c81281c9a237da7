package dev.cubby.sdk;

import java.time.Duration;

/** Turns durations into the numbers that travel on the wire. */
final class Durations {
  private Durations() {}

  static double seconds(Duration duration) {
    return duration.toSeconds() + duration.toNanosPart() / 1e9;
  }

  static double minutes(Duration duration) {
    return seconds(duration) / 60;
  }

  /** Rounds up, since 0 would mean no limit. */
  static long wholeSeconds(Duration duration) {
    return (long) Math.ceil(seconds(duration));
  }
}
