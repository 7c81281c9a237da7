package dev.cubby.core.host;

import dev.cubby.core.call.Futures;
import dev.cubby.sdk.HostReport;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;

/** Gets the checks of this machine from {@code cubby up}, since they need root. */
public record SocketExaminer(Path socket) implements Supplier<List<HostReport.Check>> {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 256 << 10;

  @Override
  public List<HostReport.Check> get() {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      CompletableFuture<List<HostReport.Check>> answer =
          CompletableFuture.supplyAsync(() -> read(channel), Thread::startVirtualThread);
      return Futures.await(answer, PATIENCE) ? answer.join() : unanswered();
    } catch (IOException _) {
      return unanswered();
    }
  }

  private static List<HostReport.Check> read(SocketChannel channel) {
    try {
      return List.of(
          Json.MAPPER.readValue(
              Channels.newInputStream(channel).readNBytes(MAX_BYTES), HostReport.Check[].class));
    } catch (IOException | JacksonException _) {
      return unanswered();
    }
  }

  private static List<HostReport.Check> unanswered() {
    return List.of(
        new HostReport.Check(
            "machine",
            HostReport.Level.WARNING,
            "It could not be checked from here.",
            "Run: cubby doctor"));
  }
}
