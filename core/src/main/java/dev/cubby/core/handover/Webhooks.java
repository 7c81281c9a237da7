package dev.cubby.core.handover;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Futures;
import dev.cubby.core.call.Times;
import dev.cubby.core.egress.JudgedClient;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;

/** Announces reviews and takeovers, in one request that both ntfy and Slack can take. */
public final class Webhooks {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final List<Duration> PAUSES =
      List.of(
          Duration.ofSeconds(15),
          Duration.ofMinutes(1),
          Duration.ofMinutes(5),
          Duration.ofMinutes(30));
  private static final int MAX_QUEUED = 100;
  private static final int AT_ONCE = 20;

  /** Leaves room within the 4,096 bytes that ntfy takes. */
  private static final int MAX_MESSAGE = 300;

  private final Context context;
  private final Store store;
  private final Outbound outbound;
  private final Authorities authorities;

  /**
   * The request's body.
   *
   * @param text all of it in Slack's markup
   */
  record Announcement(
      String event,
      String title,
      String message,
      String url,
      @Nullable String sandboxId,
      String text) {
    static Announcement of(
        String event, String title, String words, String url, @Nullable String sandboxId) {
      String message = Texts.abbreviate(words, MAX_MESSAGE);
      String escaped =
          (title + "\n" + message).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
      return new Announcement(event, title, message, url, sandboxId, escaped + "\n<" + url + ">");
    }
  }

  private record Target(URI url, boolean trusted) {}

  private record Due(String id, ProjectId project, Announcement content, int attempts) {}

  Webhooks(Context context, Outbound outbound, Authorities authorities) {
    this.context = context;
    this.store = context.store();
    this.outbound = outbound;
    this.authorities = authorities;
  }

  /** Queues it in the transaction that records what it announces. */
  static void queue(Sql db, ProjectId project, Announcement announcement, Instant now) {
    if (target(db, project).isPresent()
        && db.select("SELECT COUNT(*) FROM announcements WHERE project_id = ?", project)
                .one(Row::asInteger)
            < MAX_QUEUED) {
      db.execute(
          "INSERT INTO announcements VALUES (?, ?, ?, 0, ?)",
          Ids.random("ann"),
          project,
          Json.MAPPER.writeValueAsString(announcement),
          now);
    }
  }

  /** Sends one now, and throws if it does not arrive. */
  public void test(Caller caller) {
    caller.require(Scope.ADMIN);
    if (store.read(db -> target(db, caller.project())).isEmpty()) {
      throw CubbyException.invalid("This project has no webhook.", "Set its webhookUrl first.");
    }
    String problem =
        deliver(
            caller.project(),
            Announcement.of(
                "test",
                "Cubby can reach you here",
                "Reviews and takeovers will be announced like this.",
                DashboardUrls.inbox(context.settings()),
                null));
    if (problem != null) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE, problem, "Check the URL, then send another test.");
    }
  }

  /**
   * Begins to send what is due. Each attempt is counted first, so that only one server makes it.
   */
  public void sendDue() {
    List<Due> due =
        store.read(db ->
            db.select(
                    "SELECT * FROM announcements WHERE due_at <= ? ORDER BY due_at LIMIT ?",
                    context.now(),
                    AT_ONCE)
                .list(row ->
                    new Due(
                        row.text("id"),
                        new ProjectId(row.text("project_id")),
                        row.json("content", Announcement.class),
                        (int) row.number("attempts"))));
    for (Due each : due) {
      if (store.write(db -> take(db, each))) {
        context
            .background()
            .execute(() -> {
              if (deliver(each.project(), each.content()) == null) {
                store.change(db -> db.execute("DELETE FROM announcements WHERE id = ?", each.id()));
              }
            });
      }
    }
  }

  private boolean take(Sql db, Due due) {
    return (due.attempts() < PAUSES.size()
            ? db.execute(
                "UPDATE announcements SET attempts = attempts + 1, due_at = ? WHERE id = ? AND"
                    + " attempts = ?",
                context.now().plus(PAUSES.get(due.attempts())),
                due.id(),
                due.attempts())
            : db.execute("DELETE FROM announcements WHERE id = ?", due.id()))
        > 0;
  }

  /** Returns why it did not arrive, and keeps that for the project's admins. */
  private @Nullable String deliver(ProjectId project, Announcement announcement) {
    Target target = store.read(db -> target(db, project)).orElse(null);
    if (target == null) {
      return null;
    }
    String problem = attempt(target, announcement);
    store.change(db ->
        db.execute(
            "UPDATE projects SET webhook_problem = ? WHERE id = ? AND webhook_url = ?",
            problem,
            project,
            target.url().toString()));
    return problem;
  }

  private @Nullable String attempt(Target target, Announcement announcement) {
    try (JudgedClient http =
        new JudgedClient(new DefaultClientTlsStrategy(authorities.context()), PATIENCE)) {
      CompletableFuture<Optional<String>> outcome =
          CompletableFuture.supplyAsync(
              () -> post(http, target, announcement), context.background());
      return Futures.await(outcome, PATIENCE)
          ? outcome.join().orElse(null)
          : "The webhook gave no answer within %s.".formatted(Times.describe(PATIENCE));
    }
  }

  private Optional<String> post(JudgedClient http, Target target, Announcement announcement) {
    HttpPost request = new HttpPost(target.url());
    request.setEntity(
        new ByteArrayEntity(
            Json.MAPPER.writeValueAsBytes(announcement), ContentType.create("application/json")));
    // ntfy fills these from the body: https://docs.ntfy.sh/publish/#message-templating
    request.setHeader("X-Template", "yes");
    request.setHeader("X-Title", "{{.title}}");
    request.setHeader("X-Message", "{{.message}}");
    request.setHeader("X-Click", announcement.url());
    try {
      Outbound.Way way =
          outbound.to(target.url().getHost(), JudgedClient.port(target.url()), target.trusted());
      if (way instanceof Outbound.Closed(String kind)) {
        return Optional.of(
            "The webhook is at %s, where only one that an owner sets may be.".formatted(kind));
      }
      int status = http.send(request, way).getCode();
      return status / 100 == 2
          ? Optional.empty()
          : Optional.of("The webhook answered with the status %d.".formatted(status));
    } catch (UnknownHostException _) {
      return Optional.of("The webhook's host has no address.");
    } catch (SSLException _) {
      return Optional.of("TLS to the webhook failed. This machine may not trust its certificate.");
    } catch (IOException _) {
      return Optional.of("The connection to the webhook was refused, or broke.");
    }
  }

  private static Optional<Target> target(Sql db, ProjectId project) {
    return db.select("SELECT * FROM projects WHERE id = ? AND webhook_url IS NOT NULL", project)
        .first(row -> new Target(URI.create(row.text("webhook_url")), row.flag("webhook_trusted")));
  }
}
