package dev.cubby.server.preview;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.Core;
import dev.cubby.core.e2b.Traffic;
import dev.cubby.core.http.Fields;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.preview.Cookies;
import dev.cubby.core.preview.Entry;
import dev.cubby.core.preview.Passes;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.preview.Previews;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.server.e2b.PortRequests;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import org.eclipse.jetty.http.HttpCookie;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/**
 * Takes every request to a preview's name or port, so that none of them reaches Cubby's own routes.
 */
public final class PreviewFront extends Handler.Abstract {
  private static final int MAX_HOST = 260;
  private static final Duration COOKIE_LIFETIME = Duration.ofDays(30);

  private final Previews previews;
  private final ScriptRoutes scriptRoutes;
  private final MembersDoor membersDoor;
  private final Traffic traffic;
  private final int ownPort;

  public PreviewFront(Core core, ServerWebSocketContainer webSockets) {
    this.previews = core.previews();
    this.scriptRoutes = new ScriptRoutes(core.pages(), webSockets);
    this.membersDoor = new MembersDoor(core.settings());
    this.traffic = core.e2b().traffic();
    this.ownPort = core.settings().get(Settings.PORT);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    String host = requireNonNullElse(request.getHeaders().get(HttpHeader.HOST), "");
    int port = Request.getLocalPort(request);
    PreviewUrls.Named name = port == ownPort ? previews.urls().read(host).orElse(null) : null;
    Traffic.Target target =
        port == ownPort
            ? PortRequests.target(request, name == null ? null : name.key()).orElse(null)
            : null;
    if (port == ownPort && name == null && target == null) {
      return false;
    }
    String asked =
        (request.getConnectionMetaData().isSecure() ? "https://" : "http://")
            + host.toLowerCase(Locale.ROOT);
    RequestHead head = head(request);
    try {
      if (host.length() > MAX_HOST) {
        throw CubbyException.invalid("That is no host's name.", "Open the link as it was given.");
      }
      if (target != null) {
        head.fields().remove(PortRequests.TOKEN_HEADER);
        if (name == null) { // No cache in front may take the answer for one of Cubby's own.
          response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
        }
        Preview preview =
            traffic.open(
                target,
                name == null ? asked : requireNonNullElse(name.origin(), asked),
                name != null && name.origin() == null,
                request.getHeaders().get(PortRequests.TOKEN_HEADER));
        new Proxying(request, response, callback).run(previews, preview, head);
      } else if (name != null) {
        serve(
            previews.byName(name, asked, Cookies.value(Cookies.passOn(port), head.fields())),
            head,
            request,
            response,
            callback);
      } else {
        enterByPort(port, asked, head, request, response, callback);
      }
    } catch (IOException | RuntimeException e) {
      if (target == null || !PortRequests.refuse(e, response, callback)) {
        Notices.send(e, Previews.isForPage(head), response, callback);
      }
    }
    return true;
  }

  /** The key moves from the URL into a cookie, since the app's own links will not have it. */
  private void enterByPort(
      int port,
      String asked,
      RequestHead head,
      Request request,
      Response response,
      Callback callback)
      throws IOException {
    String key = Entry.keyIn(head.target());
    Preview preview = previews.byPort(port, asked, head);
    RequestHead bare =
        new RequestHead(head.method(), Entry.withoutKey(head.target()), head.fields());
    if (key != null) {
      Response.addCookie(
          response,
          HttpCookie.build(Cookies.ofPort(port, preview.isForReview()), key)
              .path("/")
              .httpOnly(true)
              .secure(asked.startsWith("https"))
              .sameSite(HttpCookie.SameSite.LAX)
              .maxAge(COOKIE_LIFETIME.toSeconds())
              .build());
      if (head.method().equals("GET") && Previews.isForPage(head)) {
        MembersDoor.redirect(asked + bare.target(), response, callback);
        return;
      }
    }
    serve(preview, bare, request, response, callback);
  }

  private void serve(
      Preview preview, RequestHead head, Request request, Response response, Callback callback)
      throws IOException {
    if (head.target().startsWith(Passes.PATH + "?")) {
      MembersDoor.takePass(preview, request, response, callback);
    } else if (!previews.admits(preview)) {
      membersDoor.turnAway(preview, head, response, callback);
    } else if (head.target().startsWith(Preview.OWN_PATHS) && previews.injects(preview)) {
      scriptRoutes.serve(preview, request, response, callback);
    } else {
      new Proxying(request, response, callback).run(previews, preview, head);
    }
  }

  private static RequestHead head(Request request) {
    Fields fields = new Fields();
    for (HttpField field : request.getHeaders()) {
      fields.add(field.getName(), requireNonNullElse(field.getValue(), ""));
    }
    // Jetty has read the target as UTF-8, and it is written out as Latin-1.
    String target =
        new String(
            requireNonNullElse(request.getHttpURI().getPathQuery(), "/").getBytes(UTF_8),
            ISO_8859_1);
    return new RequestHead(request.getMethod(), target, fields);
  }
}
