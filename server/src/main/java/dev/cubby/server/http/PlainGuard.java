package dev.cubby.server.http;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.net.InetSocketAddress;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Where Cubby serves TLS, refuses plain HTTP from other machines. The cubby command on this one
 * needs no certificate.
 */
final class PlainGuard extends Handler.Abstract {
  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    boolean local =
        request.getConnectionMetaData().getRemoteSocketAddress() instanceof InetSocketAddress remote
            && (remote.getAddress().isLoopbackAddress()
                || Request.getRemoteAddr(request).equals(Request.getLocalAddr(request)));
    if (local || request.getConnectionMetaData().isSecure()) {
      return false;
    }
    Exchange.send(
        response,
        ErrorCode.FORBIDDEN.httpStatus(),
        new Problem(
            ErrorCode.FORBIDDEN,
            "This server takes no plain HTTP from other machines.",
            "Use https:// on the same port."),
        callback);
    return true;
  }
}
