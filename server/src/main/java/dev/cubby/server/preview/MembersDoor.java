package dev.cubby.server.preview;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.http.RequestHead;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.preview.Cookies;
import dev.cubby.core.preview.Passes;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.preview.Previews;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpCookie;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Sends a browser from a preview that is limited to members to the dashboard, and takes the pass
 * with which it comes back.
 */
final class MembersDoor {
  private static final Pattern PASS = Pattern.compile("\\w{1,64}");
  private static final Pattern TARGET = Pattern.compile("/[!-~]*");

  private final Settings settings;

  MembersDoor(Settings settings) {
    this.settings = settings;
  }

  void turnAway(Preview preview, RequestHead head, Response response, Callback callback) {
    if (!head.method().equals("GET") || !Previews.isForPage(head)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This preview is for the members of its project, who open it in a browser and sign in.",
          "Sign in.");
    }
    redirect(
        DashboardUrls.enter(settings, preview.door().key(), head.target()), response, callback);
  }

  static void takePass(Preview preview, Request request, Response response, Callback callback) {
    var query = Request.extractQueryParameters(request);
    String pass = requireNonNullElse(query.getValue("pass"), "");
    String target = requireNonNullElse(query.getValue("to"), "");
    if (!PASS.matcher(pass).matches()) {
      throw CubbyException.invalid("This link is incomplete.", "Open the preview again.");
    }
    Response.addCookie(
        response,
        HttpCookie.build(Cookies.passOn(Request.getLocalPort(request)), pass)
            .path("/")
            .httpOnly(true)
            .secure(preview.origin().startsWith("https"))
            .sameSite(HttpCookie.SameSite.LAX)
            .maxAge(Passes.LIFETIME.toSeconds())
            .build());
    redirect(
        preview.origin() + (TARGET.matcher(target).matches() ? target : "/"), response, callback);
  }

  static void redirect(String url, Response response, Callback callback) {
    response.setStatus(302);
    response.getHeaders().put(HttpHeader.LOCATION, url).put(HttpHeader.CACHE_CONTROL, "no-store");
    callback.succeeded();
  }
}
