package dev.cubby.bench;

import java.util.Locale;

/** The preview measurements as Markdown, with how they were taken. */
final class PreviewReport {
  private static final double ADDED_MILLIS_TARGET = 1;
  private static final double SHARE_AIM = 0.5;

  private PreviewReport() {}

  static String markdown(PreviewMeasurements.Result result, String quietness) {
    double added = result.preview().medianMillis() - result.direct().medianMillis();
    return String.format(
        Locale.ROOT,
        """
        | One Node app | Median (p99) in ms, 1 connection | 1 KiB responses a second | MiB a second, in 1 MiB responses |
        |---|--:|--:|--:|
        %s
        %s
        %s

        The preview adds %.2f ms at the median (target: under %.0f ms, %s). Of nginx's throughput it has
        %s with small responses, and %s with large ones.

        - wrk, with %d connections for small responses and 4 for large ones. Each figure is the median of %d runs of
          %d s, in turns, after one to warm up. Before each the machine gets time to fall idle; %s.
        - nginx keeps its connections to the app, and reaches it in the sandbox's own network namespace. The preview
          comes from outside, through the guest.
        """,
        row("Directly", result.direct()),
        row("Behind nginx", result.nginx()),
        row("Behind its preview", result.preview()),
        added,
        ADDED_MILLIS_TARGET,
        Report.verdict(added < ADDED_MILLIS_TARGET),
        share(result.preview().smallPerSecond() / result.nginx().smallPerSecond()),
        share(result.preview().largePerSecond() / result.nginx().largePerSecond()),
        PreviewMeasurements.CONNECTIONS,
        result.rounds(),
        result.seconds(),
        quietness);
  }

  private static String share(double share) {
    return String.format(
        Locale.ROOT,
        "%.0f%% (aim: half, %s)",
        Math.floor(share * 100),
        Report.verdict(share >= SHARE_AIM));
  }

  private static String row(String way, PreviewMeasurements.Figures figures) {
    return String.format(
        Locale.ROOT,
        "| %s | %.2f (%.2f) | %,.0f | %,.0f |",
        way,
        figures.medianMillis(),
        figures.p99Millis(),
        figures.smallPerSecond(),
        figures.largePerSecond());
  }
}
