package dev.cubby.worker.rpc;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.Slow;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.backup.Backups;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/**
 * The worker as the server sees it. Each call makes its own connection, so there is nothing to
 * close and a restarted worker is found at once. Safe for many threads.
 *
 * <p>A method may take one stream, to read or to write. An {@link IOException} is that stream's.
 */
public final class WorkerClient {
  private static final int MAX_REPLY_BYTES = 32 << 20;
  private static final Duration LOOKUP_DEADLINE = Duration.ofSeconds(15);
  private static final int BUFFER_BYTES = 256 << 10;

  private final UnixDomainSocketAddress address;
  private final Duration lookupDeadline;

  private interface OnSocket<T> {
    T run() throws IOException;
  }

  private WorkerClient(Installation installation, Duration lookupDeadline) {
    this.address = UnixDomainSocketAddress.of(installation.workerSocket());
    this.lookupDeadline = lookupDeadline;
  }

  public static Machine of(Installation installation) {
    return of(installation, LOOKUP_DEADLINE);
  }

  /** {@code lookupDeadline} bounds each call that is not marked {@link Slow}. */
  public static Machine of(Installation installation, Duration lookupDeadline) {
    WorkerClient client = new WorkerClient(installation, lookupDeadline);
    return new Machine(
        client.remote(SandboxRuntime.class),
        client.remote(Disks.class),
        client.remote(Snapshots.class),
        client.remote(SnapshotContents.class),
        client.remote(Images.class),
        new Declaration(installation));
  }

  public static Backups backups(Installation installation) {
    return new WorkerClient(installation, LOOKUP_DEADLINE).remote(Backups.class);
  }

  private <T> T remote(Class<T> seam) {
    return seam.cast(
        Proxy.newProxyInstance(
            seam.getClassLoader(),
            new Class<?>[] {seam},
            (_, method, arguments) ->
                method.getDeclaringClass() == Object.class
                    ? method.invoke(this, arguments)
                    : call(method, arguments == null ? List.of() : Arrays.asList(arguments))));
  }

  private @Nullable Object call(Method method, List<@Nullable Object> arguments)
      throws IOException {
    Slow slow = method.getAnnotation(Slow.class);
    Call call = new Call(Call.name(method), arguments.stream().map(WorkerClient::json).toList());
    Reply reply;
    try (SocketChannel channel = onSocket(() -> SocketChannel.open(StandardProtocolFamily.UNIX))) {
      Future<?> timer =
          Frames.closeAfter(
              slow == null ? lookupDeadline : Duration.ofMinutes(slow.minutes()), channel);
      try {
        reply = exchange(channel, call, arguments);
      } finally {
        timer.cancel(false);
      }
    }
    if (reply.problem() != null) {
      throw new CubbyException(reply.problem());
    }
    if (reply.notYet() != null) {
      throw new NotYet(true, reply.notYet());
    }
    return method.getReturnType() == void.class
        ? null
        : Json.MAPPER.treeToValue(
            requireNonNullElse(reply.result(), NullNode.getInstance()),
            Json.MAPPER.constructType(method.getGenericReturnType()));
  }

  private Reply exchange(SocketChannel channel, Call call, List<@Nullable Object> arguments)
      throws IOException {
    onSocket(() -> {
      channel.connect(address);
      Frames.write(channel, Json.MAPPER.writeValueAsBytes(call));
      return true;
    });
    for (Object argument : arguments) {
      if (argument instanceof InputStream in) {
        send(in, Frames.sending(channel));
      } else if (argument instanceof OutputStream out) {
        receive(Frames.receiving(channel), out);
      }
    }
    return Json.MAPPER.readValue(
        onSocket(() -> Frames.read(channel, MAX_REPLY_BYTES)), Reply.class);
  }

  private static void send(InputStream in, OutputStream worker) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    int count = 0;
    while (count >= 0) {
      count = in.read(buffer);
      try {
        if (count < 0) {
          worker.close();
        } else {
          worker.write(buffer, 0, count);
        }
      } catch (IOException stoppedReading) {
        return; // Its reply says why.
      }
    }
  }

  private static void receive(InputStream worker, OutputStream out) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count; (count = onSocket(() -> worker.read(buffer))) >= 0; ) {
      out.write(buffer, 0, count);
    }
  }

  private static JsonNode json(@Nullable Object argument) {
    return argument == null || argument instanceof Closeable
        ? NullNode.getInstance()
        : Json.MAPPER.valueToTree(argument);
  }

  private static <T> T onSocket(OnSocket<T> action) {
    try {
      return action.run();
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Cubby's worker, which starts and stops sandboxes, is not answering.",
          "`cubby up` restarts it, so retry in a few seconds. If this lasts, run `cubby doctor`"
              + " and then `cubby up` on Cubby's machine.",
          e);
    }
  }
}
