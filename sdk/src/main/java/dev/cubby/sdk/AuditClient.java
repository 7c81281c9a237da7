package dev.cubby.sdk;

import java.io.InputStream;

/** The calls on the audit log. They need the scope admin. */
public final class AuditClient {
  private static final Route AUDIT = Route.of("/v1/audit");

  private final Transport transport;

  /** The forms of an export. */
  public enum Format {
    JSONL,
    CSV
  }

  AuditClient(Transport transport) {
    this.transport = transport;
  }

  public AuditPage list(AuditQuery query) {
    return transport.get(filtered(AUDIT, query), AuditPage.class);
  }

  /** Every entry that the query matches, newest first. Close it. */
  public InputStream export(AuditQuery query, Format format) {
    return transport.download(filtered(AUDIT.slash("export"), query).with("format", format));
  }

  private static Route filtered(Route route, AuditQuery query) {
    return route
        .with("action", query.action())
        .with("all", query.all())
        .with("cursor", query.cursor());
  }
}
