package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** As much of a VNC client as moves the mouse. */
final class Viewer implements WebSocket.Listener, AutoCloseable {
  /** The version, the kinds of security, their result, and the screen's size and format. */
  private static final int GREETING_BYTES = 12 + 2 + 4 + 24;

  private final AtomicInteger received = new AtomicInteger();
  private final List<String> refusal = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private WebSocket socket;

  private Viewer() {}

  /** Returns once it is let in or turned away. {@code headers} are names and values in turn. */
  static Viewer connect(TestInstallation cubby, String path, String... headers) {
    WebSocket.Builder builder = Visitor.HTTP.newWebSocketBuilder();
    for (int at = 0; at < headers.length; at += 2) {
      builder.header(headers[at], headers[at + 1]);
    }
    Viewer viewer = new Viewer();
    viewer.socket =
        builder.buildAsync(URI.create(cubby.url().replace("http", "ws") + path), viewer).join();
    if (viewer.receives(12)) {
      viewer.send("RFB 003.008\n\1\1".getBytes(US_ASCII));
      assertThat(viewer.receives(GREETING_BYTES)).as("greeted").isTrue();
    }
    return viewer;
  }

  void moveMouse(int x, int y) {
    send(
        ByteBuffer.allocate(6)
            .put((byte) 5)
            .put((byte) 0)
            .putShort((short) x)
            .putShort((short) y)
            .array());
  }

  boolean isOpen() {
    return !closed.isDone();
  }

  /** Waits for the server to close it, and returns its reason if it gave one. */
  String awaitClosed() {
    SandboxFixture.patiently().until(closed::isDone);
    return String.join("", refusal);
  }

  @Override
  public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
    received.addAndGet(data.remaining());
    from.request(1);
    return null;
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence data, boolean last) {
    refusal.add(data.toString());
    from.request(1);
    return null;
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int status, String reason) {
    closed.complete(true);
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    closed.complete(true);
  }

  @Override
  public void close() {
    socket.abort();
  }

  private boolean receives(int count) {
    SandboxFixture.patiently().until(() -> received.get() >= count || closed.isDone());
    return received.get() >= count;
  }

  private void send(byte[] bytes) {
    socket.sendBinary(ByteBuffer.wrap(bytes), true).join();
  }
}
