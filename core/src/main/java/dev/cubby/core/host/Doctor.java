package dev.cubby.core.host;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Futures;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.HostReport;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;

/**
 * Gives callers the checks that {@code cubby doctor} makes. Those need root, so {@code cubby up}
 * runs them.
 */
public final class Doctor {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 256 << 10;

  private final Context context;
  private final Path socket;
  private final Supplier<Health> health;

  public Doctor(Context context, Path socket, Supplier<Health> health) {
    this.context = context;
    this.socket = socket;
    this.health = health;
  }

  public HostReport examine(Caller caller) {
    List<HostReport.Check> machine = ask();
    List<HostReport.Check> checks = new ArrayList<>(List.of(own()));
    if (caller.may(Scope.OWNER)) {
      checks.addAll(machine);
    } else if (machine.stream().anyMatch(Doctor::failed)) {
      checks.add(
          new HostReport.Check(
              "machine",
              HostReport.Level.FAILED,
              "A check of the server's machine failed.",
              "Ask the owner to run: cubby doctor"));
    }
    return new HostReport(checks.stream().noneMatch(Doctor::failed), checks);
  }

  static boolean failed(HostReport.Check check) {
    return check.level() == HostReport.Level.FAILED;
  }

  private HostReport.Check own() {
    Health now = health.get();
    if (now.problem() != null) {
      return new HostReport.Check(
          "sandboxes", HostReport.Level.FAILED, now.problem().message(), now.problem().next());
    }
    return now.notice() == null
        ? new HostReport.Check("sandboxes", HostReport.Level.OK, "They can start.", null)
        : new HostReport.Check("sandboxes", HostReport.Level.WARNING, now.notice(), null);
  }

  private List<HostReport.Check> ask() {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      CompletableFuture<List<HostReport.Check>> answer =
          CompletableFuture.supplyAsync(() -> read(channel), context.background());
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
