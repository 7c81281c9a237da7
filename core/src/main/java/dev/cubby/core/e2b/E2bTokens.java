package dev.cubby.core.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.link.Links;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gives out and checks a sandbox's two tokens. Each pair is for one sandbox and one credential,
 * ends with either, and is worked out again whenever it is needed.
 *
 * <p>A check throws {@code UNAUTHENTICATED} for a wrong token, and {@code ENDED} for a sandbox that
 * is unknown, has ended, or is paused and does not resume by itself.
 */
public final class E2bTokens {
  private final Context context;
  private final Keys keys;
  private final Links links;
  private final Timeouts timeouts;

  /**
   * What one credential gets.
   *
   * @param access opens commands and files
   * @param traffic opens the sandbox's ports
   */
  public record Tokens(String access, String traffic) {}

  /** What a signed URL says. {@code user} is empty if it names none. */
  public record Signed(
      String path,
      boolean writing,
      String user,
      @Nullable Long expiresAtSecond,
      String signature) {}

  private record Holder(String sandbox, Caller caller) {}

  E2bTokens(Context context, E2b.Needs needs, Timeouts timeouts) {
    this.context = context;
    this.keys = needs.keys();
    this.links = needs.links();
    this.timeouts = timeouts;
  }

  public Tokens give(Caller caller, E2bSandbox sandbox) {
    caller.require(Scope.WRITE);
    context
        .store()
        .change(db ->
            db.execute(
                "INSERT INTO e2b_holders VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                sandbox.id(),
                name(caller),
                E2bTable.json(caller)));
    return tokens(new Holder(sandbox.id(), caller));
  }

  /** The sandbox that an access token claims to be for. Earlier SDKs name it in no other way. */
  public static String sandboxOf(String accessToken) {
    return accessToken.split("-", 2)[0];
  }

  public Access byAccessToken(String id, @Nullable String token) {
    return open(check(id, token, Tokens::access));
  }

  public Access byTrafficToken(String id, @Nullable String token) {
    return open(check(id, token, Tokens::traffic));
  }

  /** Whether a sandbox runs. It needs no token, and wakes nothing. */
  public boolean isRunning(String id) {
    return find(id).filter(sandbox -> !sandbox.row().isOver() && !sandbox.isPaused()).isPresent();
  }

  /** A signed URL names no sandbox, so the token of each unfinished one is tried. */
  public Access bySignature(Signed url) {
    String claim = String.join(":", url.path(), url.writing() ? "write" : "read", url.user());
    String until = url.expiresAtSecond() == null ? "" : ":" + url.expiresAtSecond();
    Holder holder =
        holders("s.ended_at IS NULL").stream()
            .filter(each ->
                same(
                    url.signature(),
                    "v1_"
                        + Base64.getEncoder()
                            .withoutPadding()
                            .encodeToString(
                                DigestUtils.sha256(claim + ":" + tokens(each).access() + until))))
            .filter(this::isInForce)
            .findFirst()
            .orElseThrow(() ->
                unauthenticated(
                    "The signature is invalid, or its sandbox has ended.",
                    "Sign the URL again, and use it exactly as returned."));
    if (url.expiresAtSecond() != null && url.expiresAtSecond() < context.now().getEpochSecond()) {
      throw unauthenticated("The signature has expired.", "Sign the URL again.");
    }
    return open(new Access(holder.caller(), find(holder.sandbox()).orElseThrow(Timeouts::gone)));
  }

  /** For a stream, now and then: throws if its sandbox no longer runs, or its key is revoked. */
  public void requireStillOpen(Access access) {
    if (!isRunning(access.sandbox().id())) {
      throw Timeouts.gone();
    }
    if (!keys.stillAllows(access.caller(), Scope.WRITE)) {
      throw wrongToken();
    }
  }

  /** Wakes nothing. */
  Access check(String id, @Nullable String token, Function<Tokens, String> kind) {
    E2bSandbox sandbox =
        find(id).filter(found -> !found.row().isOver()).orElseThrow(Timeouts::gone);
    return holders("e.id = ?", id).stream()
        .filter(
            holder -> token != null && same(token, kind.apply(tokens(holder))) && isInForce(holder))
        .findFirst()
        .map(holder -> new Access(holder.caller(), sandbox))
        .orElseThrow(E2bTokens::wrongToken);
  }

  private Access open(Access access) {
    return new Access(access.caller(), timeouts.awake(access.caller(), access.sandbox()));
  }

  private Optional<E2bSandbox> find(String id) {
    return context.store().read(db -> E2bTable.find(db, id));
  }

  private List<Holder> holders(String condition, Object... values) {
    return context
        .store()
        .read(db ->
            db.select(
                    "SELECT e.id, h.caller FROM sandboxes s JOIN e2b_sandboxes e ON e.sandbox_id ="
                        + " s.id JOIN e2b_holders h ON h.e2b_id = e.id WHERE "
                        + condition,
                    values)
                .list(row -> new Holder(row.text("id"), row.json("caller", Caller.class))));
  }

  private boolean isInForce(Holder holder) {
    return keys.stillAllows(holder.caller(), Scope.WRITE);
  }

  private Tokens tokens(Holder holder) {
    String seal = links.seal(Links.Purpose.SANDBOX, holder.sandbox() + " " + name(holder.caller()));
    return new Tokens(
        holder.sandbox() + "-" + Secrets.hash("access " + seal), Secrets.hash("traffic " + seal));
  }

  private static String name(Caller caller) {
    return requireNonNull(caller.key()) + " " + requireNonNullElse(caller.session(), "");
  }

  private static boolean same(String one, String other) {
    return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }

  private static CubbyException wrongToken() {
    return unauthenticated(
        "The token is missing or not this sandbox's, or its API key has been revoked.",
        "Connect to the sandbox again.");
  }

  private static CubbyException unauthenticated(String message, String next) {
    return new CubbyException(ErrorCode.UNAUTHENTICATED, message, next);
  }
}
