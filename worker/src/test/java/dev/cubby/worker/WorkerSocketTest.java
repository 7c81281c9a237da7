package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.rpc.Frames;
import dev.cubby.worker.rpc.Reply;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

final class WorkerSocketTest {
  /** Perl is part of every Debian and Ubuntu. */
  private static final String CALLER =
      """
      use Socket;
      $SIG{PIPE} = 'IGNORE';
      socket(S, AF_UNIX, SOCK_STREAM, 0);
      connect(S, pack_sockaddr_un($ARGV[0])) or print("cannot connect") and exit;
      syswrite(S, pack("N/a*", '{"method":"SandboxRuntime.capacity","arguments":[]}'));
      print(sysread(S, $reply, 1) ? "answered" : "ignored");
      """;

  @RegisterExtension final TestMachine machine = new TestMachine();

  @Test
  void answersOnlyRootAndTheServer() throws IOException {
    machine.startWorker();
    Installation installation = machine.installation();
    Path socket = installation.workerSocket();
    assertThat(callAs(installation.serverId(), socket)).isEqualTo("answered");
    assertThat(callAs(installation.firstHostId(), socket)).isEqualTo("cannot connect");

    Folders.setMode(socket, 0666);
    assertThat(callAs(installation.firstHostId(), socket)).isEqualTo("ignored");
  }

  @Test
  void onlyRootAndTheServerCanConnectToAGuest() throws IOException {
    Path socket = Path.of(machine.startWorker().runtime().start(machine.spec()).socket());
    assertThat(callAs(machine.installation().serverId(), socket)).isNotEqualTo("cannot connect");
    assertThat(callAs(machine.installation().firstHostId(), socket)).isEqualTo("cannot connect");
  }

  @Test
  void refusesMalformedCalls() throws IOException {
    machine.startWorker();
    for (String call :
        List.of(
            "",
            "null",
            "[".repeat(5000),
            call("Object.getClass", ""),
            call("SandboxRuntime.stop", ""),
            call("SandboxRuntime.start", "{}"),
            call("Disks.delete", "null"),
            call("Disks.delete", "\"../images\""),
            call("Disks.delete", "\"%s\", \"/\"".formatted(DiskId.random())))) {
      try (SocketChannel channel = connect()) {
        Frames.write(channel, call.getBytes(UTF_8));
        Reply reply = Json.MAPPER.readValue(Frames.read(channel, 4096), Reply.class);
        assertThat(reply.problem().code()).as(call).isEqualTo(ErrorCode.INVALID);
      }
    }
  }

  @Test
  void dropsAnOversizedCallAndServesOthersBesideASilentOne() throws IOException {
    machine.startWorker();
    try (SocketChannel _ = connect();
        SocketChannel oversized = connect()) {
      oversized.write(ByteBuffer.allocate(Integer.BYTES).putInt(Integer.MAX_VALUE).flip());
      assertThat(oversized.read(ByteBuffer.allocate(1))).isEqualTo(-1);
      assertThat(WorkerClient.of(machine.installation()).runtime().running()).isEmpty();
    }
  }

  @Test
  void theClientGivesUpOnAWorkerThatNeverAnswers(@TempDir Path run) throws IOException {
    Installation installation = new Installation(run, run, "silent", 100_000);
    try (ServerSocketChannel silent = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      silent.bind(UnixDomainSocketAddress.of(installation.workerSocket()));
      Duration brief = Duration.ofMillis(50);
      Machine client = WorkerClient.of(installation, brief);
      assertRefused(ErrorCode.UNAVAILABLE, client.runtime()::running);
    }
  }

  private static String call(String method, String arguments) {
    return "{\"method\": \"%s\", \"arguments\": [%s]}".formatted(method, arguments);
  }

  private SocketChannel connect() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(machine.installation().workerSocket()));
  }

  private static String callAs(int id, Path socket) throws IOException {
    Process caller =
        new ProcessBuilder(
                "setpriv",
                "--reuid=" + id,
                "--regid=" + id,
                "--clear-groups",
                "perl",
                "-e",
                CALLER,
                socket.toString())
            .redirectErrorStream(true)
            .start();
    return caller.inputReader().readAllAsString();
  }
}
