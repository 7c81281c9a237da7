package dev.cubby.server.preview;

import dev.cubby.core.preview.Visit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.Blocker;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A browser's connection after an upgrade. Its bytes pass unread, so any subprotocol and extension
 * works.
 */
final class Tunnel extends AbstractConnection implements Connection.UpgradeTo {
  private static final Logger LOG = LoggerFactory.getLogger(Tunnel.class);
  private static final Duration IDLE = Duration.ofHours(1);
  private static final int BUFFER_BYTES = 16 << 10;

  private final Visit visit;
  private ByteBuffer early = BufferUtil.EMPTY_BUFFER;

  Tunnel(EndPoint endPoint, Executor executor, Visit visit) {
    super(endPoint, executor);
    this.visit = visit;
  }

  @Override
  public void onUpgradeTo(ByteBuffer alreadyRead) {
    early = BufferUtil.copy(alreadyRead);
  }

  @Override
  public void onOpen() {
    super.onOpen();
    getEndPoint().setIdleTimeout(IDLE.toMillis());
    Thread.startVirtualThread(this::towardsBrowser);
  }

  @Override
  public void onClose(@Nullable Throwable cause) {
    super.onClose(cause);
    visit.cut();
  }

  /** Never called: each direction blocks on a thread of its own. */
  @Override
  public void onFillable() {}

  private void towardsBrowser() {
    Thread other = Thread.startVirtualThread(this::towardsApp);
    try {
      for (ByteBuffer piece; (piece = visit.read()) != null; ) {
        try (Blocker.Callback written = Blocker.callback()) {
          getEndPoint().write(written, piece);
          written.block();
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.trace("A tunnel has ended", e);
    } finally {
      getEndPoint().close();
      visit.cut();
      other.interrupt();
      visit.close();
    }
  }

  private void towardsApp() {
    ByteBuffer buffer = BufferUtil.allocate(BUFFER_BYTES);
    try {
      visit.write(early);
      for (int count; (count = getEndPoint().fill(buffer)) >= 0; BufferUtil.clear(buffer)) {
        if (count > 0) {
          visit.write(buffer);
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
      visit.cut();
    }
  }
}
