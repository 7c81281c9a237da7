package dev.cubby.cli.adapter;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.login.Logins;
import dev.cubby.cli.login.SignIn;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import dev.cubby.sdk.internal.LocalCalls;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The adapter's way to its server, which is looked for until it is found, and signed in to when it
 * asks.
 */
public final class Link {
  /** Long enough for a server to restart. */
  private static final Duration RETRY_FOR = Duration.ofSeconds(15);

  private final Supplier<CubbyClient> opener;
  private final Supplier<String> server;
  private final @Nullable Logins logins;
  private final String toolset;
  private final String conversation;
  private final boolean browses;
  private @Nullable CubbyClient client;
  private boolean doubted;
  private @Nullable SignIn signIn;

  /**
   * @param logins null if a key was chosen, for which a sign-in must not stand in
   */
  public Link(
      Supplier<CubbyClient> opener,
      Supplier<String> server,
      @Nullable Logins logins,
      boolean browses,
      String toolset,
      String conversation) {
    this.opener = opener;
    this.server = server;
    this.logins = logins;
    this.browses = browses;
    this.toolset = toolset;
    this.conversation = conversation;
  }

  /** For a call's work. */
  CubbyClient patient() {
    return client().retryingFor(RETRY_FOR);
  }

  /** How often a request may be sent. */
  enum Tries {
    /** A client that is starting gives up sooner than a retry would. */
    ONCE,
    UNTIL_SENT,
    UNTIL_ANSWERED
  }

  JsonNode send(
      JsonNode request, Map<String, String> headers, Tries tries, Consumer<String> notifications) {
    Map<String, String> all = new HashMap<>(headers);
    all.put(LocalCalls.ADAPTER_HEADER, "stdio");
    try {
      return Json.MAPPER.readTree(
          (tries == Tries.ONCE ? client() : patient())
              .mcp(toolset)
              .send(request.toString(), all, tries == Tries.UNTIL_ANSWERED, notifications));
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.UNAUTHENTICATED || e.code() == ErrorCode.UNAVAILABLE) {
        forget(); // The server's port, its key or the sign-in may be another by the next call.
      }
      throw e;
    }
  }

  /** A failure as an agent should hear it. One for want of a credential begins a sign-in. */
  Problem explain(CubbyException failure, Runnable onSignedIn) {
    Problem problem = failure.problem();
    if (problem.code() == ErrorCode.UNAUTHENTICATED && logins != null) {
      try {
        return new Problem(
            problem.code(),
            "This computer is not signed in to Cubby.",
            "Ask the person to approve it at this link, which may have opened in their browser,"
                + " then call again: "
                + beginSignIn(logins, onSignedIn));
      } catch (CubbyException e) {
        return ofLink(e.problem());
      }
    }
    // What the server says has no cause.
    return failure.getCause() instanceof IOException && problem.code() == ErrorCode.UNAVAILABLE
        ? ofLink(problem)
        : problem;
  }

  private static Problem ofLink(Problem problem) {
    return new Problem(
        problem.code(),
        problem.message() + " That is this computer's link to Cubby, not a sandbox's network.",
        problem.next());
  }

  private synchronized URI beginSignIn(Logins store, Runnable onSignedIn) {
    if (signIn == null) {
      SignIn begun;
      try {
        begun = new SignIn(server.get(), Scope.WRITE);
      } catch (IOException e) {
        throw LocalFailures.of("listen for the sign-in", e);
      }
      if (browses) {
        begun.browse();
      }
      signIn = begun;
      Thread.startVirtualThread(() -> finishSignIn(begun, store, onSignedIn));
    }
    return signIn.page();
  }

  private void finishSignIn(SignIn begun, Logins store, Runnable onSignedIn) {
    try (begun) {
      store.add(begun.await());
      forget();
      onSignedIn.run();
    } catch (CubbyException e) {
      System.err.println("cubby: " + e.getMessage());
    } finally {
      synchronized (this) {
        signIn = null;
      }
    }
  }

  private synchronized CubbyClient client() {
    if (client == null || doubted) {
      try {
        client = opener.get().inConversation(conversation);
        doubted = false;
      } catch (CubbyException e) {
        if (client == null) {
          throw e;
        }
        // A restarting server has no server.url for a moment, and calls wait for it where it was.
      }
    }
    return client;
  }

  /** Other calls may still use it, so it ends only when the last has let go. */
  private synchronized void forget() {
    doubted = true;
  }
}
