package dev.cubby.acceptance;

import static dev.cubby.acceptance.SandboxFixture.PATIENCE;
import static dev.cubby.acceptance.SandboxFixture.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExposeRequest;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.PortClient;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exposed ports, on an installation whose sandboxes freeze soon. */
@Tag("slow")
class ExposeTest {
  private static final Duration FREEZE_AFTER = Duration.ofSeconds(3);
  private static final int CONNECTIONS = 4;

  /** Echoes, and says goodbye once its peer has finished sending. */
  private static final String ECHO =
      """
      import socket, sys, threading
      def echo(peer):
          with peer:
              while data := peer.recv(65536):
                  peer.sendall(data)
              peer.sendall(b"bye")
      family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
      server = socket.create_server((sys.argv[1], 8000), family=family)
      while True:
          threading.Thread(target=echo, args=(server.accept()[0],)).start()
      """;

  @AutoClose private static TestInstallation cubby;
  private String id;

  @BeforeAll
  static void startInstallation() {
    cubby =
        TestInstallation.start(
            Map.of(
                "server.heap",
                "128 MiB",
                "idle.freeze",
                FREEZE_AFTER.toSeconds() + "s",
                "idle.background",
                "1s",
                "expose.connections",
                Integer.toString(CONNECTIONS)));
  }

  @BeforeEach
  void startSandbox() {
    id =
        cubby
            .client()
            .start(
                StartRequest.builder()
                    .size(0.5)
                    .checkpoints(true)
                    .idleTimeout(Duration.ofHours(1))
                    .build())
            .id();
  }

  @AfterEach
  void stopSandbox() {
    sandbox().stop();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1", "0.0.0.0"})
  void bytesPassUnchangedBothWaysAndTheAnswerOutlastsAHalfClose(String boundTo) throws Exception {
    serve(boundTo);
    byte[] sent = new byte[8 << 20];
    new Random(8).nextBytes(sent);

    try (Socket socket = connect(sandbox().ports().expose(8000));
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<byte[]> echoed = threads.submit(() -> socket.getInputStream().readAllBytes());
      socket.getOutputStream().write(sent);
      socket.shutdownOutput();

      assertThat(Arrays.mismatch(echoed.get(), sent)).isEqualTo(sent.length);
      assertThat(echoed.get()).hasSize(sent.length + 3).endsWith("bye".getBytes(UTF_8));
    }
  }

  @Test
  void aMappingKeepsItsPortOverARestartAParkAndARewindAndGoesWithItsSandbox() throws IOException {
    String checkpoint = sandbox().save().checkpoint();
    serve("127.0.0.1");
    ExposedPort port = sandbox().ports().expose(8000);

    cubby.restart(Part.SERVER);
    assertEchoes(port);

    sandbox().park();
    try (Socket socket = connect(port)) {
      assertThat(socket.getInputStream().read()).as("nothing listens after a park").isEqualTo(-1);
    }
    assertThat(sandbox().status().status()).isIn(SandboxStatus.READY, SandboxStatus.FROZEN);

    sandbox().rewind(checkpoint);
    serve("127.0.0.1");
    assertEchoes(port);
    assertThat(sandbox().ports().expose(8000)).isEqualTo(port);
    assertThat(sandbox().ports().expose(new ExposeRequest(8000, "localhost", port.hostPort())))
        .isEqualTo(port);

    sandbox().stop();
    assertThat(sandbox().ports().list()).isEmpty();
    await()
        .atMost(PATIENCE)
        .untilAsserted(() ->
            assertThatThrownBy(() -> connect(port).close()).isInstanceOf(ConnectException.class));
  }

  @Test
  void trafficWakesAndKeepsAwakeButRenewsNoDeadline() throws IOException {
    serve("127.0.0.1");
    ExposedPort port = sandbox().ports().expose(8000);
    Instant expiry = sandbox().status().idleExpiresAt();
    awaitFrozen();

    try (Socket socket = connect(port)) {
      assertEchoes(socket);
      await()
          .during(FREEZE_AFTER.multipliedBy(2).plusSeconds(1))
          .atMost(PATIENCE)
          .failFast(() -> assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.READY))
          .untilAsserted(() -> assertEchoes(socket));

      awaitFrozen();
      assertEchoes(socket);
    }
    assertThat(sandbox().status().idleExpiresAt()).isEqualTo(expiry);
  }

  @Test
  void aConnectionPastTheLimitIsClosedAndRemovingThePortClosesTheRest() throws IOException {
    serve("127.0.0.1");
    String address = cubby.run("expose", id, "8000").succeeded().stdout().strip();
    ExposedPort port = sandbox().ports().list().getFirst();
    assertThat(address).isEqualTo("127.0.0.1:" + port.hostPort());
    List<Socket> held = new ArrayList<>();
    try {
      while (held.size() < CONNECTIONS) {
        held.add(connect(port));
        assertEchoes(held.getLast());
      }
      try (Socket surplus = connect(port)) {
        assertThat(surplus.getInputStream().read()).isEqualTo(-1);
      }
      assertThat(cubby.run("expose", id, "8000", "--rm", "--dry-run").succeeded().stdout())
          .contains(address);
      assertThat(cubby.run("expose", id).succeeded().stdout()).contains("8000", address);
      assertEchoes(held.getFirst());

      cubby.run("expose", id, "8000", "--rm").succeeded();

      assertThatThrownBy(() -> connect(port).close()).isInstanceOf(ConnectException.class);
      for (Socket socket : held) {
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
      }
    } finally {
      for (Socket socket : held) {
        socket.close();
      }
    }
  }

  @Test
  void aTakenOrForbiddenPlaceIsRefusedWithItsCause() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(refused(8000, null, taken.getLocalPort()))
          .contains("cannot listen on 127.0.0.1 port " + taken.getLocalPort());
    }
    assertThat(refused(8000, null, cubby.port())).contains("Cubby's own");
    assertThat(refused(8000, null, 80)).contains("privileged");
    assertThat(refused(8000, "0.0.0.0", null)).contains("not a loopback address");
    assertThat(refused(0, null, null)).contains("cannot be 0");
    assertThat(sandbox().ports().list()).isEmpty();

    String key =
        cubby.client().createKey(new KeyRequest("stranger", Scope.ADMIN, "other")).secret();
    try (CubbyClient stranger = CubbyClient.create(cubby.url(), key)) {
      PortClient ports = stranger.sandbox(id).ports();
      assertThat(
              List.of(
                  refusal(() -> ports.expose(8000)),
                  refusal(ports::list),
                  refusal(() -> ports.delete(8000))))
          .extracting(Problem::code)
          .containsOnly(ErrorCode.NOT_FOUND);
    }
  }

  private SandboxClient sandbox() {
    return cubby.client().sandbox(id);
  }

  private void serve(String address) {
    ExecRequest server =
        ExecRequest.program(List.of("python3", "-c", ECHO, address)).readyPort(8000).build();
    assertThat(sandbox().exec(server).ready()).isTrue();
  }

  private String refused(int sandboxPort, String host, Integer hostPort) {
    return refusal(() -> sandbox().ports().expose(new ExposeRequest(sandboxPort, host, hostPort)))
        .message();
  }

  private void awaitFrozen() {
    await().atMost(PATIENCE).until(() -> sandbox().status().status() == SandboxStatus.FROZEN);
  }

  private static Socket connect(ExposedPort port) throws IOException {
    Socket socket = new Socket(InetAddress.ofLiteral(port.host()), port.hostPort());
    socket.setSoTimeout((int) PATIENCE.toMillis());
    return socket;
  }

  private static void assertEchoes(ExposedPort port) throws IOException {
    try (Socket socket = connect(port)) {
      assertEchoes(socket);
    }
  }

  private static void assertEchoes(Socket socket) throws IOException {
    socket.getOutputStream().write(42);
    assertThat(socket.getInputStream().read()).isEqualTo(42);
  }
}
