package dev.cubby.server.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.audit.AuditLog;
import dev.cubby.core.sandbox.Balances;
import dev.cubby.sdk.AuditClient;
import dev.cubby.sdk.AuditPage;
import dev.cubby.sdk.AuditQuery;
import dev.cubby.sdk.Credits;
import dev.cubby.sdk.CreditsChange;
import dev.cubby.sdk.CreditsList;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.metrics.Metrics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes that account for use and for changes: credits, the audit log and metrics. */
final class AccountRoutes {
  private AccountRoutes() {}

  record Export(@Doc("Default: jsonl.") AuditClient.@Nullable Format format) {}

  static List<Route> of(Balances balances, AuditLog audit, Metrics metrics) {
    return List.of(
        Route.of(
                "GET /v1/credits",
                "listCredits",
                "Show use, balance and cap: of every project for an owner, and otherwise of the"
                    + " caller's.")
            .returns(CreditsList.class, call -> balances.list(call.caller())),
        Route.of(
                "POST /v1/credits",
                "changeCredits",
                "Change a project's balance or cap. Needs the scope owner.")
            .body(CreditsChange.class)
            .returns(
                Credits.class,
                call -> balances.change(call.caller(), call.body(CreditsChange.class))),
        Route.of(
                "GET /v1/audit",
                "listAudit",
                "Read the audit log, newest first and 100 to a page. Needs the scope admin.")
            .query(AuditQuery.class)
            .returns(
                AuditPage.class, call -> audit.page(call.caller(), call.query(AuditQuery.class))),
        Route.of("GET /v1/audit/export", "exportAudit", "All of it, as JSON Lines or CSV.")
            .query(AuditQuery.class)
            .query(Export.class)
            .streams(
                "application/octet-stream",
                (call, out) ->
                    audit.export(
                        call.caller(),
                        call.query(AuditQuery.class),
                        requireNonNullElse(
                            call.query(Export.class).format(), AuditClient.Format.JSONL),
                        out)),
        Route.of(
                "GET /metrics",
                "getMetrics",
                "Figures for Prometheus: of every project for an owner, and otherwise of the"
                    + " caller's.")
            .streams(
                Metrics.MEDIA_TYPE,
                (call, out) -> out.write(metrics.scrape(call.caller()).getBytes(UTF_8))));
  }
}
