package dev.cubby.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The times of one measurement. */
final class Samples {
  private final List<Duration> times = new ArrayList<>();

  void add(Duration time) {
    times.add(time);
  }

  void time(Measurements.Action action) throws Exception {
    long began = System.nanoTime();
    action.run();
    add(Duration.ofNanos(System.nanoTime() - began));
  }

  double medianMillis() {
    return percentileMillis(50);
  }

  /** By nearest rank, so always a time that was measured. */
  double percentileMillis(int percent) {
    int rank = Math.ceilDiv(percent * times.size(), 100);
    return times.stream().sorted().toList().get(rank - 1).toNanos() / 1e6;
  }
}
