package dev.cubby.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Budget;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.QuietException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, handled by blocking on a virtual thread.
 *
 * @param memory is charged for a large JSON body until the request is done
 */
public record Exchange(Request request, Response response, Callback callback, Budget.Share memory) {
  public static final String CONVERSATION_HEADER = "X-Cubby-Conversation";

  static final String OPERATION = "cubby.operation";

  private static final Pattern BEARER = Pattern.compile("(?i)\\s*bearer\\s+(\\S+)\\s*");

  private static final Duration DISCARD_TIME = Duration.ofSeconds(10);

  /** So that small calls go through while large ones use up the budget. */
  private static final int UNCHARGED_BYTES = 16 << 10;

  /** Writes a response body of any length. */
  public interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  public @Nullable String header(String name) {
    return request.getHeaders().get(name);
  }

  /** Says what the request counts as in the metrics. Use no caller's text. */
  public void name(String operation) {
    request.setAttribute(OPERATION, operation);
  }

  /** The key that the request carries. */
  public @Nullable String bearer() {
    Matcher bearer = BEARER.matcher(requireNonNullElse(header("Authorization"), ""));
    return bearer.matches() ? bearer.group(1) : null;
  }

  /** The body as a stream, which throws if the caller goes before it has sent all. */
  public InputStream input() {
    return Content.Source.asInputStream(request);
  }

  public boolean hasBody() {
    return request.getLength() > 0 || header("Transfer-Encoding") != null;
  }

  /** The length that the request announces for its body, or -1. */
  public long announcedBytes() {
    return request.getLength();
  }

  /** Reads a request body of any length. */
  public interface Receiver<T> {
    T readFrom(InputStream body) throws IOException;
  }

  /**
   * Streams the body to {@code receiver}. If that refuses it, the rest is read for a while longer:
   * many clients send all before they look at the answer, and would see only a broken pipe. One
   * that still waits for leave to send is answered at once.
   */
  public <T> T receive(Receiver<T> receiver) throws IOException {
    InputStream body = input();
    Watched watched = new Watched(CloseShieldInputStream.wrap(body));
    try {
      return receiver.readFrom(watched);
    } catch (CubbyException refusal) {
      if (!watched.begun && request.getHeaders().contains(HttpHeader.EXPECT, "100-continue")) {
        throw refusal; // The first read would tell the client to send.
      }
      long deadline = System.nanoTime() + DISCARD_TIME.toNanos();
      byte[] unwanted = new byte[64 * 1024];
      while (System.nanoTime() - deadline < 0 && body.read(unwanted) >= 0) {
        // Only the end matters.
      }
      throw refusal;
    }
  }

  /** The whole body of a JSON request. */
  public byte[] body(Settings settings) throws IOException {
    long limit = settings.get(Settings.REQUEST);
    requireWithin(limit, request.getLength());
    return receive(in -> {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      byte[] piece = in.readNBytes(UNCHARGED_BYTES);

      while (piece.length > 0) {
        requireWithin(limit, (long) body.size() + piece.length);
        memory.take(body.size() == 0 ? 0 : piece.length);
        body.writeBytes(piece);
        piece = in.readNBytes(UNCHARGED_BYTES);
      }
      return body.toByteArray();
    });
  }

  /** One JSON message of a body that has several. It is charged in place of the one before. */
  public byte[] part(InputStream body, long length, Settings settings) throws IOException {
    requireWithin(settings.get(Settings.REQUEST), length);
    memory.close();
    memory.take(Math.max(0, length - UNCHARGED_BYTES));
    byte[] part = body.readNBytes((int) length);
    if (part.length < length) {
      throw new EOFException();
    }
    return part;
  }

  private static void requireWithin(long limit, long length) {
    if (length > limit) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The request is over %s, the limit for JSON.".formatted(Texts.bytes(limit)),
          "Move large files with cubby cp or PUT /v1/sandboxes/{id}/files, or write them in"
              + " parts.");
    }
  }

  public void send(int status, Object json) {
    send(response, status, json, callback);
  }

  public static void send(Response response, int status, Object json, Callback callback) {
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/json");
    response.write(true, ByteBuffer.wrap(Json.MAPPER.writeValueAsBytes(json)), callback);
  }

  /**
   * Streams a 200. The status is only sent with the first bytes, so {@code body} can still refuse.
   */
  public void stream(String mediaType, Body body) throws IOException {
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, mediaType);
    response.getHeaders().put("X-Accel-Buffering", "no"); // Or nginx holds a stream back.
    OutputStream sink = Content.Sink.asOutputStream(response);
    body.writeTo(new Unclosable(sink));
    sink.close();
    callback.succeeded();
  }

  /** Sends a problem; once a response has begun, cuts it off so that it cannot pass for whole. */
  public void fail(Problem problem) {
    if (response.isCommitted()) {
      callback.failed(new QuietException.Exception(problem.message()));
      return;
    }
    if (problem.code() == ErrorCode.UNAUTHENTICATED
        && !response.getHeaders().contains(HttpHeader.WWW_AUTHENTICATE)) {
      response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer realm=\"cubby\"");
    }
    send(problem.code().httpStatus(), problem);
  }

  private static final class Watched extends ProxyInputStream {
    boolean begun;

    Watched(InputStream body) {
      super(body);
    }

    @Override
    protected void beforeRead(int count) {
      begun = true;
    }
  }

  /** Closing the sink says that the body is whole, which a writer that is unwinding must not. */
  private static final class Unclosable extends FilterOutputStream {
    Unclosable(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() {}
  }
}
