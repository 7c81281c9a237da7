package dev.cubby.server.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.process.Attachment;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.AttachMessage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.wire.Arguments;
import dev.cubby.server.wire.Failures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;

/**
 * One command over one WebSocket, as {@link AttachMessage} describes. Each direction blocks while
 * its far end is slow, so nothing is buffered. Public only because Jetty calls it by reflection.
 */
public final class AttachSocket implements Session.Listener.AutoDemanding {
  private static final Duration PING = Duration.ofSeconds(15);
  private static final Duration IDLE_WITHOUT_COMMAND = Duration.ofSeconds(30);
  private static final Duration IDLE = Duration.ofHours(1);

  private final Processes processes;
  private final Caller caller;
  private final String sandbox;
  private final CompletableFuture<Session> session = new CompletableFuture<>();
  private final CompletableFuture<Boolean> announced = new CompletableFuture<>();
  private final AtomicBoolean over = new AtomicBoolean();
  private volatile @Nullable Attachment attachment;

  AttachSocket(Processes processes, Caller caller, String sandbox) {
    this.processes = processes;
    this.caller = caller;
    this.sandbox = sandbox;
  }

  @Override
  public void onWebSocketOpen(Session opened) {
    // Once it has a command, a socket counts against the limit on those.
    opened.setIdleTimeout(IDLE_WITHOUT_COMMAND);
    session.complete(opened);
  }

  @Override
  public void onWebSocketText(String text) {
    guard(() -> {
      Attachment command = attachment;
      if (command == null) {
        start(Arguments.parse(ExecRequest.class, text.getBytes(UTF_8)));
        return;
      }
      AttachMessage message = Arguments.parse(AttachMessage.class, text.getBytes(UTF_8));
      if (message.resize() != null) {
        command.resize(message.resize());
      }
      if (Objects.equals(message.closeStdin(), true)) {
        command.write(new byte[0], true);
      }
    });
  }

  @Override
  public void onWebSocketBinary(ByteBuffer frame, Callback read) {
    byte[] input = new byte[frame.remaining()];
    frame.get(input);
    read.succeed();
    guard(() -> {
      Attachment command = attachment;
      if (command == null) {
        throw CubbyException.invalid(
            "Input came before a command.", "Send an ExecRequest as the first, text frame.");
      }
      command.write(input, false);
    });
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

  private void start(ExecRequest request) {
    session.join().setIdleTimeout(IDLE);
    Attachment command = processes.attachments().open(caller, sandbox, request, this::forward);
    attachment = command;
    try {
      send(new AttachMessage(null, null, command.id().value(), null, null));
    } finally {
      announced.complete(true);
    }
    Thread.startVirtualThread(() -> guard(() -> watch(command)));
  }

  private void watch(Attachment command) {
    ExecResult result = command.await(PING);
    while (result.stillRunning() && !over.get()) {
      deliver(sent -> session.join().sendPing(ByteBuffer.allocate(0), sent));
      result = command.await(PING);
    }
    if (over.compareAndSet(false, true)) {
      finish(new AttachMessage(null, null, null, result, null));
    }
  }

  private void forward(OutputStreamName stream, byte[] bytes) {
    announced.join();
    ByteBuffer frame =
        ByteBuffer.allocate(1 + bytes.length)
            .put((byte) (stream == OutputStreamName.STDOUT ? 1 : 2))
            .put(bytes)
            .flip();
    if (!over.get()) {
      deliver(sent -> session.join().sendBinary(frame, sent));
    }
  }

  /** Ends the conversation with a problem if {@code work} throws. */
  private void guard(Runnable work) {
    try {
      if (!over.get()) {
        work.run();
      }
    } catch (RuntimeException e) {
      hangUp();
      finish(new AttachMessage(null, null, null, null, Failures.describe(e)));
    }
  }

  private void finish(AttachMessage last) {
    send(last);
    session.join().close(StatusCode.NORMAL, "", Callback.NOOP);
  }

  private void send(AttachMessage message) {
    deliver(sent -> session.join().sendText(Json.MAPPER.writeValueAsString(message), sent));
  }

  private void deliver(Consumer<Callback> sending) {
    Callback.Completable sent = Callback.Completable.with(sending::accept);
    if (sent.handle((_, failure) -> failure != null).join()) {
      hangUp();
    }
  }

  private void hangUp() {
    Attachment command = attachment;
    try {
      if (over.compareAndSet(false, true) && command != null) {
        command.stop();
      }
    } catch (CubbyException sandboxIsGone) {
      // Then so is the command, and nobody is left to tell.
    }
  }
}
