package dev.cubby.server.preview;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.preview.PageScript;
import dev.cubby.core.preview.Pages;
import dev.cubby.core.preview.Preview;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.LogBatch;
import dev.cubby.server.dashboard.Assets;
import dev.cubby.server.wire.Arguments;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** The paths on a preview's origin that belong to Cubby's script. */
final class ScriptRoutes {
  private static final Pattern SCENE = Pattern.compile("scene/(expression|body)/(\\w+)");
  private static final Pattern AGE = Pattern.compile("age=(\\d{1,12})");

  private final Pages pages;
  private final ServerWebSocketContainer webSockets;

  ScriptRoutes(Pages pages, ServerWebSocketContainer webSockets) {
    this.pages = pages;
    this.webSockets = webSockets;
  }

  void serve(Preview preview, Request request, Response response, Callback callback)
      throws IOException {
    String path = request.getHttpURI().getPath();
    String route = path.substring(Preview.OWN_PATHS.length());
    Matcher scene = SCENE.matcher(route);
    if (path.equals(PageScript.PATH)) {
      script(PageScript.bytes(), "private, max-age=86400", response, callback);
    } else if (path.equals(Preview.CAPTURE_PATH) && preview.isForReview()) {
      script(Assets.require("capture.js"), "no-store", response, callback);
    } else if (scene.matches()) {
      admit(preview, request);
      script(
          UTF_8.encode(scene(preview, scene.group(1), scene.group(2))),
          "no-store",
          response,
          callback);
    } else if (route.equals("report") && request.getMethod().equals("POST")) {
      admit(preview, request);
      byte[] message =
          Content.Source.asInputStream(request).readNBytes(PageSocket.MAX_MESSAGE_BYTES);
      pages.report(preview, Arguments.parse(LogBatch.class, message).entries());
      response.setStatus(204);
      callback.succeeded();
    } else if (!route.equals("socket") || !upgrade(preview, request, response, callback)) {
      throw CubbyException.invalid(
          "Paths below %s are Cubby's own.".formatted(Preview.OWN_PATHS), "Use another.");
    }
  }

  private void admit(Preview preview, Request request) {
    Runnable leave = pages.admit(preview);
    Request.addCompletionListener(request, _ -> leave.run());
  }

  private boolean upgrade(Preview preview, Request request, Response response, Callback callback) {
    if (!preview.origin().equals(request.getHeaders().get(HttpHeader.ORIGIN))) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN, "Only the preview's own pages may connect.", "Open the preview.");
    }
    Matcher age = AGE.matcher(String.valueOf(request.getHttpURI().getQuery()));
    PageSocket socket =
        new PageSocket(
            pages, preview, age.matches() ? Duration.ofMillis(Long.parseLong(age.group(1))) : null);
    return webSockets.upgrade(
        (_, agreed, _) -> {
          agreed.setExtensions(List.of());
          return socket;
        },
        request,
        response,
        callback);
  }

  private String scene(Preview preview, String form, String id) {
    String js =
        pages
            .code(preview, id)
            .orElseThrow(() -> CubbyException.notFound("That scene is over.", "Run another."));
    String function =
        form.equals("body") ? "{" + js + "\n}" : "(" + js.replaceFirst(";$", "") + "\n)";
    return "window[Symbol.for(\"cubby.scene\")](\"%s\", async () => %s);".formatted(id, function);
  }

  private static void script(
      ByteBuffer text, String caching, Response response, Callback callback) {
    response
        .getHeaders()
        .put(HttpHeader.CONTENT_TYPE, "text/javascript; charset=utf-8")
        .put(HttpHeader.CACHE_CONTROL, caching);
    response.write(true, text, callback);
  }
}
