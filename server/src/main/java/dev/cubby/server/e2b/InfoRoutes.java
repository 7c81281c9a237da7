package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.Core;
import dev.cubby.core.e2b.E2b;
import dev.cubby.core.e2b.E2bSandbox;
import dev.cubby.core.e2b.E2bSandboxes;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The routes that only look at sandboxes. */
final class InfoRoutes {
  private InfoRoutes() {}

  private record Metric(
      Instant timestamp,
      long timestampUnix,
      long cpuCount,
      double cpuUsedPct,
      long memUsed,
      long memTotal,
      long diskUsed,
      long diskTotal) {}

  /** {@code line} is JSON too. */
  private record Log(Instant timestamp, String line) {}

  private record Line(
      String level, String logger, String message, String actor, @Nullable Integer exitCode) {}

  static List<Route<ApiCall>> of(Core core) {
    E2b e2b = core.e2b();
    return List.of(
        Route.of("GET /v2/sandboxes", "list", call -> list(e2b, call, paused(call.query("state")))),
        Route.of("GET /sandboxes", "list", call -> list(e2b, call, false)),
        Route.of(
            "GET /sandboxes/{id}",
            "info",
            call -> call.reply(200, Views.opening(call, call.sandbox()))),
        Route.of("GET /sandboxes/{id}/metrics", "metrics", call -> metrics(e2b, call)),
        Route.of("GET /sandboxes/{id}/logs", "logs", call -> logs(e2b, call)));
  }

  private static void list(E2b e2b, ApiCall call, @Nullable Boolean paused) {
    E2bSandboxes.Query query =
        new E2bSandboxes.Query(
            metadata(call.query("metadata")),
            paused,
            moment(call.query("startedAfter")),
            call.query("template"));
    call.replyPage(
        e2b.sandboxes().list(call.caller(), query, call.page()), each -> Views.plain(call, each));
  }

  private static void metrics(E2b e2b, ApiCall call) {
    E2bSandbox sandbox = call.sandbox();
    Sandbox.Resources resources = sandbox.row().resources();
    Long end = call.number("end");
    call.reply(
        200,
        e2b
            .samples()
            .of(
                sandbox,
                Instant.ofEpochSecond(requireNonNullElse(call.number("start"), 0L)),
                end == null ? Instant.MAX : Instant.ofEpochSecond(end))
            .stream()
            .map(each ->
                new Metric(
                    each.at(),
                    each.at().getEpochSecond(),
                    Views.cores(sandbox),
                    each.cpuPercent(),
                    each.memoryBytes(),
                    resources.memoryMiB() << 20,
                    each.diskBytes(),
                    resources.diskMiB() << 20))
            .toList());
  }

  private static void logs(E2b e2b, ApiCall call) {
    List<Step> steps =
        e2b.sandboxes()
            .steps(
                call.caller(),
                call.path("id"),
                Instant.ofEpochMilli(requireNonNullElse(call.number("start"), 0L)));
    call.reply(
        200,
        Map.of(
            "logs",
            steps.stream()
                .map(step ->
                    new Log(
                        step.at(),
                        Json.MAPPER.writeValueAsString(
                            new Line(
                                Objects.equals(step.ok(), false) ? "warn" : "info",
                                step.kind(),
                                step.summary(),
                                step.actor(),
                                step.exitCode()))))
                .toList()));
  }

  /** The SDKs encode each name and value, then the pairs as a query, then that as a parameter. */
  private static Map<String, String> metadata(@Nullable String filter) {
    Map<String, String> wanted = new HashMap<>();
    for (String pair : filter == null ? new String[0] : Call.decode(filter).split("&", -1)) {
      String[] parts = pair.split("=", -1);
      if (parts.length != 2) {
        throw CubbyException.invalid(
            "The metadata filter is malformed.", "Write it like user=ann&app=shop, encoded.");
      }
      wanted.put(Call.decode(parts[0]), Call.decode(parts[1]));
    }
    return wanted;
  }

  private static @Nullable Boolean paused(@Nullable String states) {
    Set<String> wanted =
        Set.copyOf(List.of(requireNonNullElse(states, "running,paused").split(",", -1)));
    if (!Set.of("running", "paused").containsAll(wanted)) {
      throw CubbyException.invalid("There is no such state.", "Ask for running, paused or both.");
    }
    return wanted.size() == 2 ? null : wanted.contains("paused");
  }

  private static @Nullable Instant moment(@Nullable String text) {
    try {
      return text == null ? null : Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw CubbyException.invalid(
          "startedAfter is no time.", "Write it like 2026-01-31T09:00:00Z.");
    }
  }
}
