package dev.cubby.worker;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Json;
import dev.cubby.worker.rpc.Call;
import dev.cubby.worker.rpc.Frames;
import dev.cubby.worker.rpc.Reply;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/**
 * The worker as the server sees it. Each call makes its own connection, so there is nothing to
 * close and a restarted worker is found at once. Safe for many threads.
 */
public final class WorkerClient {
  private static final int MAX_REPLY_BYTES = 32 << 20;

  private final UnixDomainSocketAddress address;
  private final Duration lookupDeadline;
  private final Duration workDeadline;

  public WorkerClient(Installation installation) {
    this(installation, Duration.ofSeconds(15), Duration.ofMinutes(3));
  }

  WorkerClient(Installation installation, Duration lookupDeadline, Duration workDeadline) {
    this.address = UnixDomainSocketAddress.of(installation.workerSocket());
    this.lookupDeadline = lookupDeadline;
    this.workDeadline = workDeadline;
  }

  public SandboxRuntime runtime() {
    return new RemoteRuntime();
  }

  public Disks disks() {
    return new RemoteDisks();
  }

  public Images images() {
    return () -> List.of(ask(new Call.ListImages(), lookupDeadline, Image[].class));
  }

  private <T> T ask(Call call, Duration deadline, Class<T> type) {
    return Json.MAPPER.treeToValue(send(call, deadline), type);
  }

  private JsonNode send(Call call, Duration deadline) {
    Reply reply = Json.MAPPER.readValue(exchange(call, deadline), Reply.class);
    if (reply.problem() != null) {
      throw new CubbyException(reply.problem());
    }
    return reply.result() == null ? NullNode.getInstance() : reply.result();
  }

  private byte[] exchange(Call call, Duration deadline) {
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      Future<?> timer = Frames.closeAfter(deadline, channel);
      try {
        channel.connect(address);
        Frames.write(channel, Json.MAPPER.writeValueAsBytes(call));
        return Frames.read(channel, MAX_REPLY_BYTES);
      } finally {
        timer.cancel(false);
      }
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Cubby's worker, which starts and stops sandboxes, is not answering.",
          "`cubby up` restarts it, so retry in a few seconds. If this lasts, run `cubby doctor`"
              + " and then `./cubby up` on Cubby's machine.",
          e);
    }
  }

  private final class RemoteRuntime implements SandboxRuntime {
    @Override
    public GuestAddress start(SandboxSpec spec) {
      return ask(new Call.Start(spec), workDeadline, GuestAddress.class);
    }

    @Override
    public void stop(SandboxId id) {
      send(new Call.Stop(id), workDeadline);
    }

    @Override
    public Set<SandboxId> running() {
      return Set.of(ask(new Call.ListRunning(), lookupDeadline, SandboxId[].class));
    }

    @Override
    public Optional<Consumption> consumption(SandboxId id) {
      return Optional.of(send(new Call.GetConsumption(id), lookupDeadline))
          .filter(JsonNode::isObject)
          .map(result -> Json.MAPPER.treeToValue(result, Consumption.class));
    }

    @Override
    public Capacity capacity() {
      return ask(new Call.GetCapacity(), lookupDeadline, Capacity.class);
    }
  }

  private final class RemoteDisks implements Disks {
    @Override
    public Set<DiskId> list() {
      return Set.of(ask(new Call.ListDisks(), lookupDeadline, DiskId[].class));
    }

    @Override
    public long usedBytes(DiskId id) {
      return ask(new Call.MeasureDisk(id), workDeadline, Long.class);
    }

    @Override
    public void delete(DiskId id) {
      send(new Call.DeleteDisk(id), workDeadline);
    }
  }
}
