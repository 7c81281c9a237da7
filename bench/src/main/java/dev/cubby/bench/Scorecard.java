package dev.cubby.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Results beside their targets, as Markdown. Each is rounded against itself. */
final class Scorecard {
  private final List<String> rows = new ArrayList<>();

  void atMost(String measure, String figures, double ratio, double target) {
    add(measure, figures, Math.ceil(ratio * 100) / 100, "at most", target, ratio <= target);
  }

  void atLeast(String measure, String figures, double ratio, double target) {
    add(measure, figures, Math.floor(ratio * 100) / 100, "at least", target, ratio >= target);
  }

  /** The ratio of two times in milliseconds. */
  void within(String measure, double millis, double baseMillis, double target) {
    atMost(measure, pair(millis, baseMillis, "ms"), millis / baseMillis, target);
  }

  static String pair(double one, double other, String unit) {
    return String.format(Locale.ROOT, "%,.2f and %,.2f %s", one, other, unit);
  }

  String markdown() {
    return "| Measure | Figures | Ratio | Target |\n|---|--:|--:|---|\n" + String.join("", rows);
  }

  private void add(
      String measure, String figures, double ratio, String bound, double target, boolean met) {
    rows.add(
        String.format(
            Locale.ROOT,
            "| %s | %s | %.2f | %s %s, %s |%n",
            measure,
            figures,
            ratio,
            bound,
            target,
            Report.verdict(met)));
  }
}
