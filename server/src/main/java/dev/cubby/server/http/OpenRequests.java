package dev.cubby.server.http;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpHeaderValue;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Counts the requests that have no whole answer yet, so that a server can end after them. */
final class OpenRequests extends Handler.Wrapper {
  private static final Duration LOOK_AGAIN = Duration.ofMillis(50);

  private final AtomicInteger count = new AtomicInteger();
  private volatile boolean leaving;

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    count.incrementAndGet();
    Request.addCompletionListener(request, _ -> count.decrementAndGet());
    if (leaving) { // So that its caller's next request finds another server.
      response.getHeaders().put(HttpHeader.CONNECTION, HttpHeaderValue.CLOSE);
    }
    return super.handle(request, response, callback);
  }

  void awaitNone(Duration patience) {
    leaving = true;
    long deadline = System.nanoTime() + patience.toNanos();
    while (count.get() > 0 && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(LOOK_AGAIN.toNanos());
    }
  }
}
