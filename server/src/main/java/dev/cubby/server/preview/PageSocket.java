package dev.cubby.server.preview;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.preview.OpenPage;
import dev.cubby.core.preview.Pages;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.SceneResult;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.wire.Arguments;
import java.time.Duration;
import java.util.List;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** The connection of one page's script. Public only because Jetty calls it by reflection. */
public final class PageSocket implements Session.Listener.AutoDemanding {
  static final int MAX_MESSAGE_BYTES = 192 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(PageSocket.class);

  /** A phone that sleeps leaves its connections open. */
  private static final Duration SILENCE = Pages.HEARTBEAT.multipliedBy(6);

  private final Pages pages;
  private final Preview preview;
  private final @Nullable Duration age;
  private volatile @Nullable OpenPage page;
  private volatile long heardAt = System.nanoTime();
  private volatile boolean asked;

  /**
   * Entries, or a scene's outcome, or nothing in answer to a heartbeat.
   *
   * @param value JSON
   */
  public record Message(
      @Nullable List<LogBatch.Item> entries,
      @Nullable String scene,
      @Nullable String url,
      @Nullable String value,
      @Nullable String error) {}

  PageSocket(Pages pages, Preview preview, @Nullable Duration age) {
    this.pages = pages;
    this.preview = preview;
    this.age = age;
  }

  @Override
  public void onWebSocketOpen(Session session) {
    session.setMaxFrameSize(MAX_MESSAGE_BYTES);
    session.setMaxTextMessageSize(MAX_MESSAGE_BYTES);
    session.setIdleTimeout(SILENCE);
    try {
      OpenPage open = pages.open(preview, age);
      page = open;
      Thread.startVirtualThread(() -> feed(session, open));
    } catch (CubbyException noRoom) {
      session.close();
    }
  }

  @Override
  public void onWebSocketText(String text) {
    heardAt = System.nanoTime();
    OpenPage open = page;
    try {
      Message message = Arguments.parse(Message.class, text.getBytes(UTF_8));
      if (open == null) {
        return;
      }
      if (message.entries() != null) {
        pages.report(preview, message.entries());
      } else if (message.scene() != null) {
        open.answer(message.scene(), result(message));
      } else if (asked) {
        asked = false;
        open.markSeen();
      }
    } catch (CubbyException e) {
      LOG.debug("A page's message was refused", e);
    }
  }

  @Override
  public void onWebSocketClose(int status, String reason, Callback closed) {
    closed.succeed();
    hangUp();
  }

  @Override
  public void onWebSocketError(Throwable cause) {
    hangUp();
  }

  private void feed(Session session, OpenPage open) {
    try (open;
        session) {
      while (open.isWanted() && System.nanoTime() - heardAt < SILENCE.toNanos()) {
        open.awaitScenes(Pages.HEARTBEAT)
            .forEach(
                scene -> session.sendText(Json.MAPPER.writeValueAsString(scene), Callback.NOOP));
        asked = true;
        session.sendText("", Callback.NOOP);
      }
    }
  }

  private static SceneResult result(Message message) {
    String url = Texts.abbreviate(requireNonNullElse(message.url(), ""), 500);
    String value = message.value();
    try {
      return new SceneResult(
          value == null
              ? null
              : Json.MAPPER.treeToValue(Arguments.tree(value.getBytes(UTF_8)), Object.class),
          message.error(),
          url);
    } catch (JacksonException | CubbyException e) {
      return new SceneResult(null, "The value is too large or too deep.", url);
    }
  }

  private void hangUp() {
    OpenPage open = page;
    if (open != null) {
      open.close();
    }
  }
}
