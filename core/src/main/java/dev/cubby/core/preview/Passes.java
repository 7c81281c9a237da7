package dev.cubby.core.preview;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.member.Credential;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.project.Caller;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.core.service.ServiceTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Lets members into previews that are limited to them. A preview's origin must never see a session,
 * so it gets a pass: good for that preview alone, and only while the session and the membership
 * last.
 */
public final class Passes {
  public static final Duration LIFETIME = Duration.ofHours(12);

  /** Where a preview takes a pass into its cookie. */
  public static final String PATH = Preview.OWN_PATHS + "enter";

  private static final int MAX_PER_SESSION = 100;

  private final Context context;
  private final SignIns signIns;
  private final PreviewUrls urls;

  public Passes(Context context, SignIns signIns, PreviewUrls urls) {
    this.context = context;
    this.signIns = signIns;
    this.urls = urls;
  }

  /**
   * The URL that lets this browser in, and sends it on to {@code target}. Its host is never the
   * caller's choice.
   */
  public String issue(Credential session, String previewKey, String target) {
    var _ = signIns.describe(session, null);
    ServiceRow service =
        context
            .store()
            .read(db -> ServiceTable.byKey(db, Texts.withoutNul("preview", previewKey)))
            .orElseThrow(Passes::refusal);
    Caller member = signIns.callerIn(session, service.project()).orElseThrow(Passes::refusal);
    URI url =
        URI.create(Optional.ofNullable(urls.of(service, previewKey)).orElseThrow(Passes::refusal));
    String pass = Ids.randomText(40);
    context
        .store()
        .change(db -> {
          db.execute(
              """
              DELETE FROM preview_passes WHERE session_hash = ? AND secret_hash NOT IN (
                SELECT secret_hash FROM preview_passes WHERE session_hash = ? ORDER BY expires_at DESC LIMIT ?)
              """,
              session.hash(),
              session.hash(),
              MAX_PER_SESSION - 1);
          db.execute(
              "INSERT INTO preview_passes VALUES (?, ?, ?, ?, ?)",
              Secrets.hash(pass),
              previewKey,
              session.hash(),
              member.key(),
              context.now().plus(LIFETIME));
        });
    return "%s?%spass=%s&to=%s"
        .formatted(
            url.resolve(PATH),
            url.getRawQuery() == null ? "" : url.getRawQuery() + "&",
            pass,
            URLEncoder.encode(target, UTF_8));
  }

  static boolean opens(Sql db, String pass, String previewKey, Instant now) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM preview_passes WHERE secret_hash = ? AND preview_key = ?"
                + " AND expires_at > ?)",
            Secrets.hash(pass),
            previewKey,
            now)
        .one(Row::asFlag);
  }

  private static CubbyException refusal() {
    return CubbyException.notFound(
        "This preview is for the members of a project that you are not in, or it has ended.",
        "Ask for an invitation, or for a review's link.");
  }
}
