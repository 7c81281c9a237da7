package dev.cubby.server.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.Core;
import dev.cubby.core.e2b.Access;
import dev.cubby.core.e2b.Account;
import dev.cubby.core.e2b.E2bTokens;
import dev.cubby.core.file.UserFiles;
import dev.cubby.sdk.CubbyException;
import dev.cubby.server.http.Exchange;
import java.io.IOException;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request to what E2B runs inside a sandbox: its daemon, or the interpreter's server. */
final class SandboxCall extends Call {
  static final String ID_HEADER = "E2b-Sandbox-Id";
  static final String PORT_HEADER = "E2b-Sandbox-Port";
  static final String TOKEN_HEADER = "X-Access-Token";
  static final int DAEMON_PORT = 49_983;
  static final int INTERPRETER_PORT = 49_999;

  private static final Pattern BASIC = Pattern.compile("(?i)basic +([A-Za-z0-9+/]+=*)");

  private @Nullable Access access;

  SandboxCall(Exchange exchange, Core core, Matcher path) {
    super(exchange, core, path);
  }

  /** Checks the access token, and resumes a sandbox that does that by itself. */
  Access access() {
    if (access == null) {
      access = core.e2b().tokens().byAccessToken(id(), exchange.header(TOKEN_HEADER));
    }
    return access;
  }

  /** Likewise, for the calls with which the SDKs send only the traffic token. */
  Access accessByEitherToken() {
    if (access == null && exchange.header(TOKEN_HEADER) == null) {
      access = core.e2b().tokens().byTrafficToken(id(), exchange.header(PortRequests.TOKEN_HEADER));
    }
    return access();
  }

  UserFiles files() {
    return files(access(), user());
  }

  UserFiles files(Access opened, @Nullable String user) {
    return core.files().of(opened.caller(), opened.reference(), opened.user(user));
  }

  /** One turn of a stream, which waits no longer than {@link Rpc#HEARTBEAT}. */
  interface Turn {
    /** Returns whether more is to come. */
    boolean take() throws IOException;
  }

  /** Streams until that is done, the sandbox stops running, or the key is revoked. */
  void whileOpen(Turn turn) throws IOException {
    long checked = System.nanoTime();
    try {
      while (turn.take()) {
        if (System.nanoTime() - checked >= Rpc.HEARTBEAT.toNanos()) {
          core.e2b().tokens().requireStillOpen(access());
          checked = System.nanoTime();
        }
      }
    } catch (CubbyException e) {
      core.e2b().tokens().requireStillOpen(access()); // The likelier cause comes first.
      throw e;
    }
  }

  /** The user that Basic auth names; null for the template's. */
  @Nullable String user() {
    Matcher basic = BASIC.matcher(requireNonNullElse(exchange.header("Authorization"), ""));
    try {
      return basic.matches()
          ? new String(Base64.getDecoder().decode(basic.group(1)), UTF_8).split(":", -1)[0]
          : null;
    } catch (IllegalArgumentException e) {
      throw CubbyException.invalid(
          "The Authorization header is not Base64.", "Name the user as Basic auth does.");
    }
  }

  Account account() {
    return core.e2b().accounts().find(access(), user());
  }

  boolean isRunning() {
    return core.e2b().tokens().isRunning(id());
  }

  void answerHealth() {
    if (!isRunning()) {
      throw Refusal.gone();
    }
    reply(204);
  }

  private String id() {
    return requireNonNullElse(
        exchange.header(ID_HEADER),
        E2bTokens.sandboxOf(requireNonNullElse(exchange.header(TOKEN_HEADER), "")));
  }
}
