package dev.cubby.server.rest;

import dev.cubby.core.Core;
import dev.cubby.core.project.Caller;
import dev.cubby.core.screen.Cdp;
import dev.cubby.core.screen.CdpLease;
import dev.cubby.core.screen.Screens;
import dev.cubby.core.screen.Thumbnails;
import dev.cubby.sdk.CdpToken;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.ScreenInputRequest;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.ShotRequest;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.Passage;
import java.util.List;
import java.util.Objects;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.jspecify.annotations.Nullable;

/** The routes of a sandbox's screen and browser. */
final class ScreenRoutes {
  private static final String ONE = " /v1/sandboxes/{id}";

  private ScreenRoutes() {}

  record Token(@Doc("What createCdpToken returned.") String token) {}

  record Manner(
      @Doc(
              "Also use the mouse and keyboard. That is a step, wakes the sandbox, and needs the"
                  + " scope write.")
          @Nullable Boolean control) {}

  static List<Route> of(Core core, ServerWebSocketContainer webSockets) {
    Screens screens = core.screens();
    Thumbnails thumbnails = core.thumbnails();
    Cdp cdp = core.cdp();
    return List.of(
        Route.of(
                "GET" + ONE + "/screen/live",
                "connectScreen",
                "Speak VNC to the screen. Watching wakes and renews nothing. A refusal comes as a"
                    + " text frame.")
            .query(Manner.class)
            .responds(
                new Content.Socket(List.of(Problem.class)),
                call -> {
                  Caller caller = call.caller();
                  String sandbox = call.sandbox();
                  boolean control = Objects.equals(call.query(Manner.class).control(), true);
                  ScreenSocket.upgrade(
                      webSockets,
                      call.exchange(),
                      () -> core.liveScreens().open(caller, sandbox, control));
                }),
        Route.of(
                "POST" + ONE + "/screen/shots",
                "takeShot",
                "Take a picture of the screen, a window or a page, and keep it as an artifact.")
            .body(ShotRequest.class)
            .returns(
                Shot.class,
                call ->
                    screens
                        .shot(call.caller(), call.sandbox(), call.body(ShotRequest.class), 0)
                        .shot()),
        Route.of(
                "POST" + ONE + "/screen/input",
                "sendScreenInput",
                "Use the mouse and keyboard, then take a picture of the screen.")
            .body(ScreenInputRequest.class)
            .returns(
                Shot.class,
                call ->
                    screens
                        .input(
                            call.caller(), call.sandbox(), call.body(ScreenInputRequest.class), 0)
                        .shot()),
        Route.of(
                "GET" + ONE + "/steps/{stepId}/thumbnail",
                "getThumbnail",
                "A small picture of the screen after a step that changed it.")
            .streams(
                "image/jpeg",
                (call, out) ->
                    out.write(thumbnails.read(call.caller(), call.sandbox(), call.path("stepId")))),
        Route.of(
                "POST" + ONE + "/cdp",
                "createCdpToken",
                "Start the sandbox's browser, and get a token for one CDP connection within 30"
                    + " seconds.")
            .returns(CdpToken.class, call -> cdp.issue(call.caller(), call.sandbox())),
        Route.of(
                "GET" + ONE + "/cdp",
                "connectCdp",
                "Speak the Chrome DevTools Protocol to the sandbox's browser. It needs both the"
                    + " token and the key that asked for it.")
            .query(Token.class)
            .responds(new Content.Socket(List.of()), call -> connect(cdp, call)));
  }

  private static void connect(Cdp cdp, Call call) {
    Exchange exchange = call.exchange();
    CdpLease lease =
        cdp.connect(
            call.caller(),
            call.sandbox(),
            call.query(Token.class).token(),
            exchange.header("Sec-WebSocket-Key"));
    exchange.response().setStatus(101);
    exchange
        .response()
        .getHeaders()
        .put(HttpHeader.CONNECTION, "Upgrade")
        .put(HttpHeader.UPGRADE, "websocket")
        .put(HttpHeader.SEC_WEBSOCKET_ACCEPT, lease.accept());
    Passage.open(exchange.request(), exchange.response(), exchange.callback(), lease);
  }
}
