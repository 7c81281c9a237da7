package dev.cubby.sdk;

import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A running command with its input and output connected to the caller. No output is lost: the
 * command waits while the caller does not read. Closing the attachment stops the command.
 *
 * <p>One thread calls {@link #transferTo}; any other may write, resize or close meanwhile.
 */
public final class Attachment implements AutoCloseable {
  private static final int MAX_INPUT_FRAME_BYTES = 64 * 1024;
  private static final int MAX_FRAME_BYTES = 1024 * 1024 + 1;
  private static final byte STDERR = 2;
  private static final int PING_SECONDS = 3;

  private sealed interface Frame {}

  private record Output(ByteBuffer bytes) implements Frame {}

  private record Text(String json) implements Frame {}

  private record End(Throwable cause) implements Frame {}

  /** Holds one frame at most, and the end: the next is asked for only when it is wanted. */
  private final BlockingQueue<Frame> frames = new LinkedBlockingQueue<>();

  private final Object sending = new Object();
  private final SandboxClient sandbox;
  private final Failures failures;
  private final WebSocket socket;

  /** Set from the command's start until its end is known. */
  private final AtomicReference<@Nullable String> running = new AtomicReference<>();

  private Attachment(SandboxClient sandbox, Transport transport, Route route) {
    this.sandbox = sandbox;
    this.failures = transport.failures();
    this.socket = transport.openSocket(route, new Receiver(frames));
  }

  static Attachment open(
      SandboxClient sandbox, Transport transport, Route route, ExecRequest request) {
    Attachment attachment = new Attachment(sandbox, transport, route);
    attachment.sendJson(request);
    return attachment;
  }

  /**
   * Sends standard input, waiting while the command does not read it.
   *
   * @return false if the connection has ended; {@link #transferTo} says how
   */
  public boolean write(byte[] bytes, int offset, int length) {
    for (int sent = 0; sent < length; sent += MAX_INPUT_FRAME_BYTES) {
      ByteBuffer frame =
          ByteBuffer.wrap(bytes, offset + sent, Math.min(MAX_INPUT_FRAME_BYTES, length - sent));
      if (!send(() -> socket.sendBinary(frame, true))) {
        return false;
      }
    }
    return true;
  }

  public void closeStdin() {
    sendJson(new AttachMessage(null, true, null, null, null));
  }

  public void resize(TerminalSize size) {
    sendJson(new AttachMessage(size, null, null, null, null));
  }

  /**
   * Copies the command's output as it comes, until the command ends.
   *
   * @return how it ended, without its output
   * @throws CubbyException if it could not start, or the connection broke
   * @throws IOException only from the two streams
   */
  public ExecResult transferTo(OutputStream stdout, OutputStream stderr) throws IOException {
    while (true) {
      Frame frame = next();
      if (frame instanceof Output output && output.bytes().hasRemaining()) {
        ByteBuffer bytes = output.bytes();
        OutputStream target = bytes.get() == STDERR ? stderr : stdout;
        target.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        target.flush();
      } else if (frame instanceof Text text) {
        AttachMessage message = parse(text);
        running.set(message.execId());
        if (message.problem() != null) {
          throw new CubbyException(message.problem());
        }
        if (message.result() != null) {
          return message.result();
        }
      } else if (frame instanceof End end) {
        frames.add(end);
        throw failures.connection(end.cause());
      }
    }
  }

  @Override
  public void close() {
    socket.abort();
    frames.add(new End(new EOFException("this side closed it")));
    // Behind input that the command does not read, the server would see the close only much later.
    String execId = running.getAndSet(null);
    if (execId != null) {
      try {
        sandbox.process(execId).stop();
      } catch (CubbyException e) {
        // The closed socket stops it too.
      }
    }
  }

  private Frame next() {
    socket.request(1);
    try {
      CompletableFuture<?> ping = CompletableFuture.completedFuture(socket);
      Frame frame;
      while ((frame = frames.poll(PING_SECONDS, TimeUnit.SECONDS)) == null) {
        // The JDK drops a hang-up that comes while no frame is asked for. Only a write shows it.
        if (ping.isDone()) {
          ping =
              socket
                  .sendPing(ByteBuffer.allocate(0))
                  .handle((sent, failure) -> failure != null && frames.add(new End(failure)));
        }
      }
      return frame;
    } catch (InterruptedException e) {
      throw failures.interrupted(e);
    }
  }

  private AttachMessage parse(Text text) {
    try {
      return Results.read(text.json(), AttachMessage.class);
    } catch (JacksonException e) {
      throw failures.foreign(101, e);
    }
  }

  private void sendJson(Object message) {
    String json = Json.MAPPER.writeValueAsString(message);
    send(() -> socket.sendText(json, true));
  }

  /** A command may end without reading its input, so only the reading side reports failures. */
  private boolean send(Supplier<CompletableFuture<WebSocket>> frame) {
    synchronized (sending) {
      try {
        frame.get().get();
        return true;
      } catch (ExecutionException e) {
        return false;
      } catch (InterruptedException e) {
        throw failures.interrupted(e);
      }
    }
  }

  /** Joins the parts in which the JDK delivers a frame. */
  private static final class Receiver implements WebSocket.Listener {
    private final BlockingQueue<Frame> frames;
    private final ByteArrayOutputStream parts = new ByteArrayOutputStream();
    private final StringBuilder text = new StringBuilder();

    Receiver(BlockingQueue<Frame> frames) {
      this.frames = frames;
    }

    @Override
    public void onOpen(WebSocket socket) {
      // The default would ask for a frame before anyone reads.
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean last) {
      byte[] bytes = new byte[part.remaining()];
      part.get(bytes);
      parts.writeBytes(bytes);
      if (last) {
        frames.add(new Output(ByteBuffer.wrap(parts.toByteArray())));
        parts.reset();
      } else {
        askForRest(socket, parts.size());
      }
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      text.append(part);
      if (last) {
        frames.add(new Text(text.toString()));
        text.setLength(0);
      } else {
        askForRest(socket, text.length());
      }
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
      frames.add(
          new End(new EOFException("it closed before the command ended, with code " + status)));
      return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
      frames.add(new End(error));
    }

    private void askForRest(WebSocket socket, int soFar) {
      if (soFar > MAX_FRAME_BYTES) {
        onError(socket, new IOException("a frame was larger than 1 MiB"));
      } else {
        socket.request(1);
      }
    }
  }
}
