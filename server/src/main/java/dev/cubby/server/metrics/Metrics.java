package dev.cubby.server.metrics;

import dev.cubby.core.Core;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.UsageTotals;
import dev.cubby.sdk.Credits;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.WebServer;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** This server's own figures, and those of the projects that a caller can see. */
public final class Metrics {
  public static final String MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final Duration[] BUCKETS =
      LongStream.of(5, 25, 100, 500, 2500, 10_000, 60_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final Core core;
  private final PrometheusMeterRegistry requests =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  public Metrics(Core core) {
    this.core = core;
  }

  public void record(WebServer.Served request) {
    Timer.builder("cubby.requests")
        .description("REST, MCP and OAuth requests, until their last byte")
        .tags("operation", request.operation(), "status", Integer.toString(request.status()))
        .serviceLevelObjectives(BUCKETS)
        .register(requests)
        .record(request.time());
  }

  public String scrape(Caller caller) {
    List<Credits> projects = core.balances().list(caller).projects();
    PrometheusMeterRegistry now = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      List.of(
              new JvmMemoryMetrics(),
              new JvmThreadMetrics(),
              new FileDescriptorMetrics(),
              new ProcessorMetrics(),
              new UptimeMetrics())
          .forEach(binder -> binder.bindTo(now));
      gauge(now, "cubby.ready", "1 while starts are taken", core.health().ready() ? 1 : 0);
      List<UsageTotals.Count> counts = core.usage().counts(caller);
      projects.forEach(project -> describe(now, project, counts));
      return requests.scrape() + now.scrape();
    } finally {
      Reference.reachabilityFence(projects); // A counter holds its source weakly.
      now.close();
    }
  }

  private static void describe(
      MeterRegistry registry, Credits credits, List<UsageTotals.Count> counts) {
    String project = credits.project();
    for (SandboxStatus status : SandboxStatus.values()) {
      if (!status.isFinal()) {
        long sandboxes =
            counts.stream()
                .filter(each -> each.project().equals(project) && each.status() == status)
                .mapToLong(UsageTotals.Count::sandboxes)
                .sum();
        gauge(
            registry,
            "cubby.sandboxes",
            "Sandboxes that have not ended",
            sandboxes,
            "project",
            project,
            "status",
            Json.name(status));
      }
    }
    FunctionCounter.builder("cubby.credits.used", credits, Credits::used)
        .description("Minutes of ready sandboxes, times their size")
        .tags("project", project)
        .register(registry);
    if (credits.balance() != null) {
      gauge(
          registry,
          "cubby.credits.balance",
          "Credits left, where they are limited",
          credits.balance(),
          "project",
          project);
    }
  }

  private static void gauge(
      MeterRegistry registry, String name, String description, Number value, String... tags) {
    Gauge.builder(name, () -> value).description(description).tags(tags).register(registry);
  }
}
