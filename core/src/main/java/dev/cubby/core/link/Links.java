package dev.cubby.core.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.Ids;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/**
 * Signs and checks links. A link names its subject, the key that made it and its last moment, so
 * making one stores nothing, and any server of the installation can check it.
 */
public final class Links {
  private static final int SIGNATURE_BYTES = 16;
  private static final Pattern TOKEN =
      Pattern.compile("((\\w{1,40})-(\\w{1,40})-(\\d{1,16}))-([0-9a-f]{32})");

  private final Context context;
  private final Keys keys;
  private final URI origin;
  private final String secret;

  /** What a link is for. Its name is the first part of the link's path. */
  public enum Purpose {
    DOWNLOAD,
    UPLOAD,
    REVIEW,
    TEMPLATE,
    /** No link, but the tokens of E2B's SDKs. */
    SANDBOX
  }

  /** The URL ends in a slash. What is added after that is not signed. */
  public record Link(String url, Instant expiresAt) {}

  /** What a valid link says. Its holder acts as {@code maker}. */
  public record Grant(String subject, Caller maker, Instant expiresAt) {}

  public Links(Context context, Keys keys) {
    this.context = context;
    this.keys = keys;
    this.origin = PublicUrl.of(context.settings());
    this.secret = context.store().write(Links::secret);
  }

  /**
   * Makes a link to {@code subject}, which is an id or other text of up to 40 letters and digits.
   */
  public Link sign(Caller maker, Purpose purpose, String subject) {
    Instant expiresAt =
        context
            .now()
            .plus(context.settings().get(Settings.LINK_LIFETIME))
            .truncatedTo(ChronoUnit.SECONDS);
    String claim =
        String.join(
            "-", subject, requireNonNull(maker.key()), Long.toString(expiresAt.getEpochSecond()));
    return new Link(
        "%s/%s/%s-%s/".formatted(origin, Json.name(purpose), claim, signature(purpose, claim)),
        expiresAt);
  }

  /** Checks the second part of a link's path. The refusals are for a person to read. */
  public Grant check(Purpose purpose, String token) {
    Matcher parts = TOKEN.matcher(token);
    if (!parts.matches()
        || !MessageDigest.isEqual(
            signature(purpose, parts.group(1)).getBytes(UTF_8), parts.group(5).getBytes(UTF_8))) {
      throw invalid();
    }
    Instant expiresAt = Instant.ofEpochSecond(Long.parseLong(parts.group(4)));
    if (!context.now().isBefore(expiresAt)) {
      throw new CubbyException(
          ErrorCode.ENDED,
          "This link has expired. Links work for %s."
              .formatted(Times.describe(context.settings().get(Settings.LINK_LIFETIME))),
          "Ask for a new one.");
    }
    return new Grant(parts.group(2), maker(parts.group(3)), expiresAt);
  }

  /** A token for a subject whose own row says how long it lasts. It is the same each time. */
  public String seal(Purpose purpose, String subject) {
    return subject + "-" + signature(purpose, subject);
  }

  /** The subject of a token that {@link #seal} made. */
  public String unseal(Purpose purpose, String token) {
    String subject = token.substring(0, Math.max(0, token.indexOf('-')));
    if (!MessageDigest.isEqual(seal(purpose, subject).getBytes(UTF_8), token.getBytes(UTF_8))) {
      throw invalid();
    }
    return subject;
  }

  /** For long work: throws if the link's key has been revoked since it was checked. */
  public void requireUnrevoked(Grant grant) {
    maker(requireNonNull(grant.maker().key()));
  }

  private static CubbyException invalid() {
    return new CubbyException(
        ErrorCode.FORBIDDEN,
        "This link is not valid. It may have been cut short or changed on its way to you.",
        "Copy the whole link again, or ask for a new one.");
  }

  private Caller maker(String key) {
    return keys.holder(key)
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.FORBIDDEN,
                "This link no longer works, because the key that made it has been revoked.",
                "Ask for a new one."));
  }

  private String signature(Purpose purpose, String claim) {
    byte[] mac = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, secret).hmac(purpose + " " + claim);
    return HexFormat.of().formatHex(mac, 0, SIGNATURE_BYTES);
  }

  /** The first server to start makes it for all. */
  private static String secret(Sql db) {
    db.execute("INSERT INTO link_secret VALUES (1, ?) ON CONFLICT DO NOTHING", Ids.randomText(52));
    return db.select("SELECT secret FROM link_secret").one(Row::asText);
  }
}
