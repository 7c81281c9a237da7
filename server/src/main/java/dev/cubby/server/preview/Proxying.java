package dev.cubby.server.preview;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.preview.Previews;
import dev.cubby.core.preview.Visit;
import dev.cubby.server.http.Passage;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/** Carries one request to an app and its response back, piece by piece as they come. */
final class Proxying implements Visit.Browser {
  private final Request request;
  private final Response response;
  private final Callback callback;
  private final EndPoint endPoint;
  private boolean ownsConnection = true;
  private boolean spoiled;

  Proxying(Request request, Response response, Callback callback) {
    this.request = request;
    this.response = response;
    this.callback = callback;
    this.endPoint = request.getConnectionMetaData().getConnection().getEndPoint();
  }

  void run(Previews previews, Preview preview, RequestHead head) throws IOException {
    request.addIdleTimeoutListener(
        _ -> false); // A stream may be silent for longer than a connection may idle.
    Visit visit = previews.visit(preview, this);
    boolean tunnelled = false;
    try {
      Visit.Answer answer = visit.ask(head);
      begin(answer);
      if (answer.status() == 101) {
        letGo();
        tunnelled = true;
        Passage.open(request, response, callback, visit);
        return;
      }
      copy(visit, answer);
    } finally {
      letGo();
      if (!tunnelled) {
        visit.close();
      }
    }
    callback.succeeded();
  }

  @Override
  public String address() {
    return request.getConnectionMetaData().getRemoteSocketAddress()
            instanceof InetSocketAddress remote
        ? remote.getAddress().getHostAddress()
        : "unknown";
  }

  @Override
  public InputStream body() {
    return Content.Source.asInputStream(request);
  }

  /** Jetty reads nothing while a response is under way, so it would never notice. */
  @Override
  public synchronized boolean hasLeft() {
    try {
      int read = ownsConnection && !spoiled ? endPoint.fill(BufferUtil.allocate(1)) : 0;
      spoiled |= read > 0;
      return read < 0;
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * A client whose next request has lost a byte to {@link #hasLeft} sends it again on a new
   * connection.
   */
  private synchronized void letGo() {
    ownsConnection = false;
    if (spoiled) {
      endPoint.shutdownOutput();
    }
  }

  private void begin(Visit.Answer answer) {
    response.setStatus(answer.status());
    HttpFields.Mutable headers = response.getHeaders();
    for (Fields.Field field : answer.fields()) {
      if (!field.is("Date")) {
        headers.add(field.name(), field.value());
      }
    }
    if (answer.length() >= 0) {
      headers.put(HttpHeader.CONTENT_LENGTH, answer.length());
    } else if (answer.hasBody()
        && answer.fields().lowerCase("Content-Type").startsWith("text/event-stream")) {
      headers.put("X-Accel-Buffering", "no"); // Or an nginx in front holds the events back.
    }
  }

  private void copy(Visit visit, Visit.Answer answer) throws IOException {
    long left = answer.hasBody() ? answer.length() : 0;
    // A stream's first piece may be long in coming. And a HEAD must not be given a length of 0.
    if (answer.length() < 0
        && (answer.hasBody() ? !visit.hasMore() : request.getMethod().equals("HEAD"))) {
      Content.Sink.write(response, false, BufferUtil.EMPTY_BUFFER);
    }
    for (ByteBuffer piece; (piece = visit.read()) != null; ) {
      left -= piece.remaining();
      Content.Sink.write(response, left == 0, piece);
    }
    if (left != 0 || !answer.hasBody()) {
      Content.Sink.write(response, true, BufferUtil.EMPTY_BUFFER);
    }
  }
}
