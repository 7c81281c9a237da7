package dev.cubby.core.screen;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Futures;
import dev.cubby.core.call.Times;
import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.id.StepId;
import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Keys;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CdpToken;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Lets a program outside drive a sandbox's browser, with a single-use token on top of its key. */
public final class Cdp {
  private static final int MAX_TOKENS = 100;
  private static final int MAX_LEASES = 16;
  private static final Duration HANDSHAKE = Duration.ofSeconds(15);
  private static final Pattern SOCKET_KEY = Pattern.compile("[A-Za-z0-9+/]{22}==");

  /** From RFC 6455. */
  private static final String SOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Keys keys;
  private final Thumbnails thumbnails;
  private final Map<CdpLease, Holder> leases = new ConcurrentHashMap<>();

  private record Holder(SandboxId sandbox, Caller caller) {}

  public Cdp(Context context, Sandboxes sandboxes, Keys keys, Thumbnails thumbnails) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.keys = keys;
    this.thumbnails = thumbnails;
  }

  /** Starts the browser first, so that none of the token's time goes on that. */
  public CdpToken issue(Caller caller, String reference) {
    Running running = sandboxes.use(caller, reference);
    SandboxId sandbox = running.row().id();
    var _ = new Browser(Desk.in(running, context)).start();
    String token = Ids.randomText(40);
    Instant now = context.now();
    Instant expiresAt = now.plus(context.settings().get(Settings.CDP_TOKEN));
    store.change(db -> {
      SandboxTable.touch(db, sandbox, caller, now);
      db.execute("DELETE FROM cdp_tokens WHERE sandbox_id = ? AND expires_at <= ?", sandbox, now);
      if (db.select("SELECT COUNT(*) FROM cdp_tokens WHERE sandbox_id = ?", sandbox)
              .one(Row::asInteger)
          >= MAX_TOKENS) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "Sandbox %s has %d unused CDP tokens, which is its limit."
                .formatted(sandbox, MAX_TOKENS),
            "Ask for one only just before you connect.");
      }
      db.execute(
          "INSERT INTO cdp_tokens VALUES (?, ?, ?, ?)",
          Secrets.hash(token),
          sandbox,
          requireNonNull(caller.key()),
          expiresAt);
    });
    String origin = PublicUrl.of(context.settings()).toString().replaceFirst("^http", "ws");
    return new CdpToken(
        "%s/v1/sandboxes/%s/cdp?token=%s".formatted(origin, sandbox, token), token, expiresAt);
  }

  /**
   * Spends a token, and opens a WebSocket to the browser.
   *
   * @param socketKey the caller's {@code Sec-WebSocket-Key}
   */
  public CdpLease connect(
      Caller caller, String reference, String token, @Nullable String socketKey) {
    caller.require(Scope.WRITE);
    if (socketKey == null || !SOCKET_KEY.matcher(socketKey).matches()) {
      throw CubbyException.invalid(
          "This route is a WebSocket.",
          "Pass its ws:// or wss:// URL to connectOverCDP, and let any proxy pass the Upgrade"
              + " header.");
    }
    SandboxId id = sandboxes.find(caller, reference).id();
    spend(caller, id, token);
    if (leases.values().stream().filter(holder -> holder.sandbox().equals(id)).count()
        >= MAX_LEASES) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Sandbox %s has %d CDP connections, which is its limit.".formatted(id, MAX_LEASES),
          "Close one, and ask for a new token.");
    }
    Running sandbox = sandboxes.use(caller, id.value());
    Turns.Turn turn = new Turns(context).take(sandbox.row(), "a CDP connection");
    SocketChannel channel = null;
    try {
      Browser.Endpoint endpoint = new Browser(Desk.in(sandbox, context)).start();
      channel = sandbox.guest().dial(endpoint.port()).orElseThrow(() -> unanswered(id));
      InputStream frames = shakeHands(channel, endpoint, socketKey, id);
      NewStep begun = NewStep.begun(NewStep.Kind.CDP, caller.name(), "A CDP connection");
      StepId step = store.write(db -> StepTable.add(db, id, begun, context.now())).id();
      String accept = Base64.getEncoder().encodeToString(DigestUtils.sha1(socketKey + SOCKET_SALT));
      CdpLease lease = new CdpLease(channel, frames, accept, () -> end(sandbox.row(), step, turn));
      leases.put(lease, new Holder(id, caller));
      return lease;
    } catch (RuntimeException e) {
      IOUtils.closeQuietly(channel);
      turn.close();
      throw e;
    }
  }

  /** Ends the connections whose caller would not be let in again. */
  public void sweep() {
    leases.forEach((lease, holder) -> {
      if (!keys.stillAllows(holder.caller(), Scope.WRITE)) {
        lease.close();
      }
    });
  }

  private void spend(Caller caller, SandboxId sandbox, String token) {
    int spent =
        store.write(db ->
            db.execute(
                "DELETE FROM cdp_tokens WHERE secret_hash = ? AND sandbox_id = ? AND key_id = ? AND"
                    + " expires_at > ?",
                Secrets.hash(token.strip()),
                sandbox,
                caller.key(),
                context.now()));
    if (spent == 0) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This CDP token has been used, is over %s old, or was made for another sandbox or key."
              .formatted(Times.describe(context.settings().get(Settings.CDP_TOKEN))),
          "Ask for a new one just before each connection.");
    }
  }

  /** The browser gets none of the caller's headers, and the caller none of the browser's. */
  private InputStream shakeHands(
      SocketChannel channel, Browser.Endpoint endpoint, String socketKey, SandboxId sandbox) {
    Fields fields =
        new Fields()
            .add("Host", "127.0.0.1:" + endpoint.port())
            .add("Connection", "Upgrade")
            .add("Upgrade", "websocket")
            .add("Sec-WebSocket-Version", "13")
            .add("Sec-WebSocket-Key", socketKey);
    Peer browser = new Peer(channel);
    CompletableFuture<Boolean> upgraded =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                browser.write(new RequestHead("GET", endpoint.path(), fields));
                return browser.readResponse().status() == 101;
              } catch (IOException _) {
                return false;
              }
            },
            context.background());
    if (!Futures.await(upgraded, HANDSHAKE) || !upgraded.join()) {
      throw unanswered(sandbox);
    }
    return browser.body(Peer.UNTIL_CLOSED);
  }

  private void end(SandboxRow sandbox, StepId step, Turns.Turn turn) {
    leases.keySet().removeIf(CdpLease::isClosed);
    try (turn) {
      store.settle(db -> StepTable.finish(db, step, true));
    }
    context.hints().changed(StepDisks.DUE);
    thumbnails.after(sandbox, step);
  }

  private static CubbyException unanswered(SandboxId sandbox) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The browser of sandbox %s did not answer.".formatted(sandbox),
        "Ask for a new token, and try again.");
  }
}
