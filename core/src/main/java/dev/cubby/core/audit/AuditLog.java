package dev.cubby.core.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.paging.Position;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.AuditClient;
import dev.cubby.sdk.AuditEntry;
import dev.cubby.sdk.AuditPage;
import dev.cubby.sdk.AuditQuery;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/**
 * An admin reads a project's entries. An owner also reads sign-ins, and can read every project's.
 */
public final class AuditLog {
  private static final int PAGE = 100;
  private static final int EXPORT_PAGE = 2000;

  /** A spreadsheet would run a cell that begins so. */
  private static final Pattern FORMULA = Pattern.compile("\\s*[=+@-]");

  private final Context context;

  public AuditLog(Context context) {
    this.context = context;
  }

  public AuditPage page(Caller caller, AuditQuery query) {
    return page(caller, query, PAGE);
  }

  /** Writes nothing if the caller or the query is refused. */
  public void export(Caller caller, AuditQuery query, AuditClient.Format format, OutputStream out)
      throws IOException {
    AuditPage page = page(caller, query, EXPORT_PAGE);
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    if (format == AuditClient.Format.CSV) {
      text.write("id,at,project,actor,actorId,action,subject,detail\r\n");
    }
    while (true) {
      for (AuditEntry entry : page.entries()) {
        text.write(
            switch (format) {
              case JSONL -> Json.MAPPER.writeValueAsString(entry) + "\n";
              case CSV -> csv(entry);
            });
      }
      if (page.cursor() == null) {
        text.flush();
        return;
      }
      page = page(caller, new AuditQuery(query.action(), query.all(), page.cursor()), EXPORT_PAGE);
    }
  }

  public void collect() {
    Instant limit = context.now().minus(context.settings().get(Settings.AUDIT_KEEP));
    context
        .store()
        .change(db ->
            db.execute(
                "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE taken_at < ? LIMIT"
                    + " 50000)",
                limit));
  }

  private AuditPage page(Caller caller, AuditQuery query, int size) {
    boolean all = Objects.equals(query.all(), true);
    caller.require(all ? Scope.OWNER : Scope.ADMIN);
    String action =
        requireNonNullElse(Texts.label("action", query.action(), 100), "").toLowerCase(Locale.ROOT);
    Position after = Position.parse(query.cursor());
    List<Map.Entry<Long, AuditEntry>> rows =
        context
            .store()
            .read(db ->
                db.select(
                        """
                        SELECT a.*, p.name AS project FROM audit a LEFT JOIN projects p ON p.id = project_id
                        WHERE (number, a.id) < (?, ?) AND SUBSTR(action, 1, ?) = ?
                          AND (? OR project_id = ? OR (? AND project_id IS NULL))
                        ORDER BY number DESC, a.id DESC LIMIT ?
                        """,
                        after.rank(),
                        after.id(),
                        action.length(),
                        action,
                        all,
                        caller.project(),
                        caller.may(Scope.OWNER),
                        size + 1)
                    .list(row -> Map.entry(row.number("number"), entry(row))));
    Map.Entry<Long, AuditEntry> last = rows.size() > size ? rows.get(size - 1) : null;
    return new AuditPage(
        rows.stream().limit(size).map(Map.Entry::getValue).toList(),
        last == null ? null : new Position(last.getKey(), last.getValue().id()).cursor());
  }

  private static AuditEntry entry(Row row) {
    return new AuditEntry(
        row.text("id"),
        row.instant("taken_at"),
        row.textOrNull("project"),
        row.text("actor"),
        row.textOrNull("actor_id"),
        row.text("action"),
        row.textOrNull("subject"),
        row.textOrNull("detail"));
  }

  private static String csv(AuditEntry entry) {
    return Stream.of(
            entry.id(),
            entry.at().toString(),
            entry.project(),
            entry.actor(),
            entry.actorId(),
            entry.action(),
            entry.subject(),
            entry.detail())
        .map(cell -> requireNonNullElse(cell, ""))
        .map(cell ->
            StringEscapeUtils.escapeCsv(FORMULA.matcher(cell).lookingAt() ? "'" + cell : cell))
        .collect(Collectors.joining(",", "", "\r\n"));
  }
}
