package dev.cubby.core.preview;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.http.Duplex;
import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.http.ResponseHead;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.sdk.SandboxStatus;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One request through a preview, until its response has ended or its WebSocket has closed. For one
 * thread, but for {@link #cut}.
 */
public final class Visit implements Duplex {
  private static final Set<String> REPEATABLE = Set.of("GET", "HEAD", "OPTIONS");

  /** Many clients send all of a body before they look at an early answer. */
  private static final Duration DISCARD_TIME = Duration.ofSeconds(10);

  /**
   * An upload that moves no byte for this long is given up. Its sender is too busy to notice that
   * the browser has left.
   */
  private static final Duration STALL = Duration.ofMinutes(5);

  private final Previews.Shared shared;
  private final Preview preview;
  private final Browser browser;
  private final long began = System.nanoTime();
  private final AtomicBoolean closed = new AtomicBoolean();

  private volatile IdleConnections.@Nullable Line line;
  private volatile boolean uploading;
  private volatile long uploadedAt = began;
  private volatile boolean answered;
  private volatile boolean isCut;
  private InputStream body = InputStream.nullInputStream();
  private @Nullable InputStream page;
  private @Nullable Thread sender;
  private boolean reusable;
  private boolean exhausted;

  /** The side that asks. */
  public interface Browser {
    String address();

    InputStream body();

    /** Asked now and then once the body has been read, since an app may stay silent for ever. */
    boolean hasLeft();
  }

  /**
   * The head of the response.
   *
   * @param length negative if it is not known
   * @param hasBody false after a HEAD, for one, whatever the length
   */
  public record Answer(int status, Fields fields, long length, boolean hasBody) {}

  Visit(Previews.Shared shared, Preview preview, Browser browser) {
    this.shared = shared;
    this.preview = preview;
    this.browser = browser;
  }

  /**
   * Sends the request, and returns once the app has begun to answer. With 101, the connection has
   * become the browser's: {@link #read} and {@link #write} carry its bytes.
   *
   * @throws IOException if the app hangs up, or speaks no HTTP
   */
  public Answer ask(RequestHead request) throws IOException {
    long framing = request.fields().framing(0);
    RequestHead forwarded = Forwarding.towardsApp(preview, request, browser.address(), framing);
    boolean forPage = Injection.isForPage(request);
    boolean injects = forPage && shared.injects(preview);
    if (injects) {
      Injection.prepare(forwarded.fields());
    }
    ResponseHead response = exchange(forwarded, framing);
    answered = true;
    Peer app = requireNonNull(line).app();
    Fields fields = Forwarding.towardsBrowser(preview, response.fields());
    int status = response.status();
    if (status == 101) {
      if (Forwarding.upgrade(request) == null) {
        throw new ProtocolException("It switched protocols unasked");
      }
      body = app.body(Peer.UNTIL_CLOSED);
      return new Answer(
          status,
          fields
              .add("Connection", "Upgrade")
              .add("Upgrade", String.valueOf(response.fields().first("Upgrade"))),
          -1,
          false);
    }
    long length = response.fields().framing(Peer.UNTIL_CLOSED);
    boolean hasBody =
        !request.method().equals("HEAD") && status != 204 && status != 304 && length != 0;
    body = app.body(hasBody ? length : 0);
    exhausted = !hasBody;
    reusable = response.persistent() && (!hasBody || length != Peer.UNTIL_CLOSED) && sender == null;
    if (forPage && Injection.isPage(status, fields)) {
      if (fields.first("Referrer-Policy")
          == null) { // Or each link would give the key away, with the origin.
        fields.add("Referrer-Policy", "same-origin");
      }
      page =
          injects && hasBody ? shared.injection().apply(preview, fields, body).orElse(null) : null;
    }
    return new Answer(status, fields, page == null && status != 204 ? length : -1, hasBody);
  }

  /** The next piece of the response, valid until the next call; null at its end. */
  @Override
  public @Nullable ByteBuffer read() throws IOException {
    IdleConnections.Line open = requireNonNull(line);
    int count = (page == null ? body : page).read(open.buffer());
    if (count < 0) {
      exhausted = page == null;
      return null;
    }
    shared.noteTraffic(preview, open.place());
    return ByteBuffer.wrap(open.buffer(), 0, count);
  }

  /** Whether the next piece has come already. */
  public boolean hasMore() {
    return requireNonNull(line).app().hasUnread();
  }

  /** After a 101. One other thread may do this while the first reads. */
  @Override
  public void write(ByteBuffer bytes) throws IOException {
    IdleConnections.Line open = requireNonNull(line);
    shared.noteTraffic(preview, open.place());
    while (bytes.hasRemaining()) {
      open.channel().write(bytes);
    }
  }

  /** Ends it from any thread: whatever waits for the app then fails. */
  @Override
  public void cut() {
    isCut = true;
    IdleConnections.Line open = line;
    if (open != null) {
      open.app().close();
    }
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    shared.leave(this);
    IdleConnections.Line open = line;
    line = null;
    if (open != null
        && !(reusable
            && exhausted
            && !isCut
            && !open.app().hasUnread()
            && shared.idle().offer(open))) {
      open.app().close();
    }
    IOUtils.closeQuietly(page);
    awaitSender();
  }

  Preview preview() {
    return preview;
  }

  boolean isOlderThan(Duration age) {
    return System.nanoTime() - began > age.toNanos();
  }

  /**
   * Ends it if nobody waits for it any more. Until it has its answer, it is work in the sandbox.
   */
  void check() {
    IdleConnections.Line open = line;
    if (open == null) {
      return;
    }
    if (uploading ? System.nanoTime() - uploadedAt > STALL.toNanos() : browser.hasLeft()) {
      cut();
    } else if (!answered) {
      shared.noteTraffic(preview, open.place());
    }
  }

  /** Only a request that may be sent twice risks a connection that the app could be closing. */
  private ResponseHead exchange(RequestHead request, long framing) throws IOException {
    ServiceRow service = preview.service();
    boolean repeatable =
        framing == 0
            && REPEATABLE.contains(request.method())
            && service.serverStatus() == SandboxStatus.READY;
    IdleConnections.Line kept =
        repeatable ? service.place().flatMap(shared.idle()::take).orElse(null) : null;
    if (kept != null) {
      try {
        return exchange(kept, request, 0);
      } catch (IOException stale) {
        kept.app().close();
        if (isCut) {
          throw stale;
        }
      }
    }
    return exchange(IdleConnections.Line.of(shared.dialer().dial(service)), request, framing);
  }

  private ResponseHead exchange(IdleConnections.Line open, RequestHead request, long framing)
      throws IOException {
    uploading = framing != 0;
    line = open;
    if (isCut) {
      open.app().close();
    }
    shared.noteTraffic(preview, open.place());
    open.app().write(request);
    if (framing != 0) { // The app may answer before it has read all, or while it does.
      sender = Thread.startVirtualThread(() -> send(open, framing == Peer.CHUNKED));
    }
    return open.app().readResponse();
  }

  private void send(IdleConnections.Line open, boolean chunked) {
    InputStream upload =
        new FilterInputStream(browser.body()) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            uploadedAt = System.nanoTime();
            return in.read(bytes, offset, length);
          }
        };
    try {
      try {
        open.app().writeBody(upload, chunked);
      } catch (IOException eitherSide) {
        upload.transferTo(OutputStream.nullOutputStream());
      }
    } catch (IOException browserLeft) {
      cut();
    } finally {
      uploading = false;
    }
  }

  private void awaitSender() {
    Thread sending = sender;
    try {
      if (sending != null && !sending.join(DISCARD_TIME)) {
        sending.interrupt();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
