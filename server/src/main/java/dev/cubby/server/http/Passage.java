package dev.cubby.server.http;

import dev.cubby.core.http.Duplex;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.HttpStream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Blocker;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A caller's connection after an upgrade. Its bytes pass unread, so any subprotocol and extension
 * works.
 */
public final class Passage extends AbstractConnection implements Connection.UpgradeTo {
  private static final Logger LOG = LoggerFactory.getLogger(Passage.class);
  private static final Duration IDLE = Duration.ofHours(1);
  private static final int BUFFER_BYTES = 16 << 10;

  private final Duplex far;
  private ByteBuffer early = BufferUtil.EMPTY_BUFFER;

  private Passage(EndPoint endPoint, Executor executor, Duplex far) {
    super(endPoint, executor);
    this.far = far;
  }

  /**
   * Sends a response whose status is 101, and then joins its connection to {@code far}, which it
   * closes.
   */
  public static void open(Request request, Response response, Callback callback, Duplex far) {
    EndPoint endPoint = request.getConnectionMetaData().getConnection().getEndPoint();
    request.setAttribute(
        HttpStream.UPGRADE_CONNECTION_ATTRIBUTE,
        new Passage(endPoint, request.getComponents().getExecutor(), far));
    Request.addCompletionListener(
        request,
        failure -> {
          if (failure != null) {
            far.close();
          }
        });
    response.write(true, BufferUtil.EMPTY_BUFFER, callback);
  }

  @Override
  public void onUpgradeTo(ByteBuffer alreadyRead) {
    early = BufferUtil.copy(alreadyRead);
  }

  @Override
  public void onOpen() {
    super.onOpen();
    getEndPoint().setIdleTimeout(IDLE.toMillis());
    Thread.startVirtualThread(this::towardsCaller);
  }

  @Override
  public void onClose(@Nullable Throwable cause) {
    super.onClose(cause);
    far.cut();
  }

  /** Never called: each direction blocks on a thread of its own. */
  @Override
  public void onFillable() {}

  private void towardsCaller() {
    Thread other = Thread.startVirtualThread(this::towardsSandbox);
    try {
      for (ByteBuffer piece; (piece = far.read()) != null; ) {
        try (Blocker.Callback written = Blocker.callback()) {
          getEndPoint().write(written, piece);
          written.block();
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.trace("A tunnel has ended", e);
    } finally {
      getEndPoint().close();
      far.cut();
      other.interrupt();
      far.close();
    }
  }

  private void towardsSandbox() {
    ByteBuffer buffer = BufferUtil.allocate(BUFFER_BYTES);
    try {
      far.write(early);
      for (int count; (count = getEndPoint().fill(buffer)) >= 0; BufferUtil.clear(buffer)) {
        if (count > 0) {
          far.write(buffer);
        } else {
          try (Blocker.Callback fillable = Blocker.callback()) {
            getEndPoint().fillInterested(fillable);
            fillable.block();
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.trace("A tunnel has ended", e);
    } finally {
      far.cut();
    }
  }
}
