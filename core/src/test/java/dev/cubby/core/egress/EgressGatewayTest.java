package dev.cubby.core.egress;

import static dev.cubby.core.egress.GatewayClient.rest;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.egress.EgressGateway.Timing;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.Step;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/** The gateway against servers on loopback. {@link IsolatedGatewayTest} has other addresses. */
@Timeout(60)
class EgressGatewayTest {
  private static final String LOCAL = "127.0.0.1";
  private static final Map<String, String> ALLOW_LOCAL = Map.of("egress.allow-private", LOCAL);
  private static final Timing PATIENT = new Timing(Duration.ofHours(1), Duration.ofMillis(20));

  private final MemoryLedger ledger = new MemoryLedger();
  private final MemoryCustoms customs = new MemoryCustoms();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private GatewayClient guest;
  private TestServer echo;

  @BeforeEach
  void startServer(@TempDir Path folder) throws IOException {
    guest = new GatewayClient(folder.resolve("socket"));
    echo = closeLater(TestServer.onLoopback(TestServer::echo));
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  @Test
  void carriesAConnectionToAMirrorByNameAndRecordsIt() throws IOException {
    open(Map.of(), Loopback.NAME + ":" + echo.port());

    assertThat(guest.get(guest.lookUp(Loopback.NAME), echo.port())).startsWith("GET / ");
    assertThat(ledger.contacts)
        .containsExactly(
            new MemoryLedger.Contact(
                guest.sandbox(),
                guest.process(),
                new Step.Host(Loopback.NAME, echo.port(), true, null)));
  }

  @Test
  void answersARefusedHttpRequestWithTheReasonAndTheSetting() throws IOException {
    open(Map.of());

    assertThat(guest.get(LOCAL, echo.port()))
        .startsWith("HTTP/1.1 403 ")
        .contains("a loopback address", LOCAL + ":" + echo.port(), "egress.allow-private");
    assertThat(ledger.hosts())
        .singleElement()
        .matches(host -> !host.allowed() && host.reason().contains("a loopback address"));
    assertThat(echo.accepted).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\u0016\u0003\u0001 not HTTP"})
  void closesARefusedConnectionOfAnotherProtocolWithoutAWord(String firstBytes) throws IOException {
    open(Map.of());
    SocketChannel channel = connect(guest, echo);

    Wire.write(channel, firstBytes);

    assertThatThrownBy(() -> Wire.read(channel, 1)).isInstanceOf(IOException.class);
    assertThat(echo.accepted).hasValue(0);
  }

  @Test
  void copiesManyMegabytesBothWaysAtOnceUnchanged() throws Exception {
    open(ALLOW_LOCAL);
    byte[] sent = new byte[24 << 20];
    new Random(1).nextBytes(sent);
    SocketChannel channel = connect(guest, echo);

    try (ExecutorService writer = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<?> writing =
          writer.submit(() -> {
            Wire.write(channel, ByteBuffer.wrap(sent));
            return channel.shutdownOutput();
          });
      assertThat(Arrays.mismatch(Channels.newInputStream(channel).readAllBytes(), sent))
          .isEqualTo(-1);
      writing.get();
    }
  }

  @Test
  void keepsSendingAfterTheServerHasClosedItsHalf() throws Exception {
    open(ALLOW_LOCAL);
    CompletableFuture<byte[]> received = new CompletableFuture<>();
    TestServer server =
        closeLater(
            TestServer.onLoopback(connection -> {
              connection.shutdownOutput();
              received.complete(connection.getInputStream().readAllBytes());
            }));
    SocketChannel channel = connect(guest, server);

    assertThat(rest(channel)).isEmpty();
    Wire.write(channel, "late");
    channel.close();

    assertThat(received.get()).asString(UTF_8).isEqualTo("late");
  }

  @Test
  void resetsAConnectionToAPortWhereNothingListens() throws IOException {
    open(ALLOW_LOCAL);
    try (Socket unlistening = new Socket()) {
      unlistening.bind(new InetSocketAddress(InetAddress.ofLiteral(LOCAL), 0));

      assertThat(guest.connect(LOCAL, unlistening.getLocalPort())).isEmpty();
    }
  }

  @Test
  void dialsNothingThatItCouldNotRecord() {
    open(ALLOW_LOCAL);
    ledger.broken = true;

    assertThatThrownBy(() -> guest.connect(LOCAL, echo.port())).isInstanceOf(EOFException.class);
    assertThat(echo.accepted).hasValue(0);
  }

  @Test
  void endsTheConnectionsOfASandboxThatHasEndedAndTakesNoMore() throws IOException {
    open(ALLOW_LOCAL);
    SocketChannel channel = connect(guest, echo);

    ledger.ended.add(guest.sandbox());

    assertThat(rest(channel)).isEmpty();
    assertThat(guest.connect(LOCAL, echo.port())).isEmpty();
  }

  @Test
  void boundsEachSandboxsConnectionsApart() throws IOException {
    open(Map.of("egress.allow-private", LOCAL, "egress.connections", "2"));
    SocketChannel first = connect(guest, echo);
    connect(guest, echo);

    assertThat(guest.connect(LOCAL, echo.port())).isEmpty();
    assertThat(ledger.hosts().getLast().allowed()).isFalse();
    assertThat(guest.lookUp(Loopback.NAME)).isNotEmpty();
    assertThat(new GatewayClient(guest.socket()).get(LOCAL, echo.port())).startsWith("GET");

    first.close();
    await().until(() -> guest.connect(LOCAL, echo.port()).map(this::closeLater).isPresent());
  }

  @Test
  void aSandboxGetsItsAssuredShareWhenOthersHaveTakenTheTotal() {
    Quota quota = new Quota(100, 20);
    SandboxId greedy = SandboxId.random();

    assertThat(IntStream.range(0, 50).filter(i -> quota.tryTake(greedy)).count()).isEqualTo(20);
    assertThat(IntStream.range(0, 50).filter(i -> quota.tryTake(guest.sandbox())).count())
        .isEqualTo(Quota.ASSURED);
  }

  @Test
  void aFloodOfSilentConnectionsShutsNobodyOut() throws IOException {
    open(ALLOW_LOCAL);
    SocketChannel oldest = closeLater(guest.send(""));
    for (int i = 0; i < 2 * Lobby.SEATS; i++) {
      closeLater(guest.send(""));
    }

    assertThat(guest.get(LOCAL, echo.port())).startsWith("GET");
    assertThat(rest(oldest)).isEmpty();
  }

  @Test
  void dropsAGuestThatNeverFinishesItsGreeting() throws IOException {
    Timing hasty = new Timing(Duration.ofMillis(50), Duration.ofHours(1));
    closeLater(
        EgressGateway.open(
            UnixDomainSocketAddress.of(guest.socket()),
            new Settings(Map.of()),
            List.of(),
            ledger,
            new NoServices(),
            customs,
            hasty));

    assertThat(rest(closeLater(guest.send("CUBBY1 ")))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CUBBY2 TOKEN dns\n",
        "CUBBY1 TOKEN tcp 127.0.0.1 65536 -\n",
        "CUBBY1 TOKEN tcp 127.0.0.256 1 -\n",
        "CUBBY1 TOKEN tcp local..host 1 -\n",
        "CUBBY1 TOKEN dns\n\0\3abc",
        "CUBBY1 TOKEN dns\n\177\177"
      })
  void dropsWhatItCannotReadAndServesOn(String text) throws IOException {
    open(ALLOW_LOCAL);

    assertThat(rest(closeLater(guest.send(text.replace("TOKEN", guest.sandbox().value())))))
        .isEmpty();
    assertThat(ledger.contacts).isEmpty();
    assertThat(guest.get(LOCAL, echo.port())).startsWith("GET");
  }

  @Test
  void servesDnsOverTcpItself() throws IOException {
    open(Map.of());
    SocketChannel channel = closeLater(guest.connect(LOCAL, 53).orElseThrow());

    assertThat(
            GatewayClient.query(channel, "HOST.cubby.Internal", Type.A).getSection(Section.ANSWER))
        .singleElement()
        .matches(answer -> answer.rdataToString().startsWith("198.19."));
    assertThat(GatewayClient.query(channel, Loopback.NAME, Type.AAAA))
        .matches(reply -> reply.getRcode() == Rcode.NOERROR)
        .matches(reply -> reply.getSection(Section.ANSWER).isEmpty());
  }

  @Test
  void refusesNewNamesOnceASandboxHasTooMany() throws IOException {
    open(Map.of());
    IntStream.range(0, EgressLedger.MAX_NAMES)
        .forEach(i -> ledger.numberFor(guest.sandbox(), "name" + i));

    assertThat(guest.query(Loopback.NAME, Type.A).getRcode()).isEqualTo(Rcode.REFUSED);
  }

  @Test
  void closingEndsConnectionsAndTheNextGatewayKnowsTheSameAddresses() throws IOException {
    EgressGateway first = open(ALLOW_LOCAL);
    String address = guest.lookUp(Loopback.NAME);
    SocketChannel channel = connect(guest, echo);

    first.close();
    Files.writeString(guest.socket(), "stale");
    open(ALLOW_LOCAL);

    assertThat(rest(channel)).isEmpty();
    assertThat(guest.get(address, echo.port())).startsWith("GET");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(guest.socket())))
        .isEqualTo("rw-rw-rw-");
  }

  @Test
  void aBadSettingStopsItBeforeItListens() {
    assertThatThrownBy(() -> open(Map.of("egress.allow-private", "10.0.0.0/99")))
        .hasMessageContaining("10.0.0.0/99");
    assertThatThrownBy(() -> open(Map.of("egress.proxy", "https://proxy.test")))
        .hasMessageContaining("CUBBY_EGRESS_PROXY");
    assertThat(guest.socket()).doesNotExist();
  }

  private EgressGateway open(Map<String, String> settings, String... mirrors) {
    return closeLater(
        EgressGateway.open(
            UnixDomainSocketAddress.of(guest.socket()),
            new Settings(settings),
            List.of(mirrors),
            ledger,
            new NoServices(),
            customs,
            PATIENT));
  }

  private SocketChannel connect(GatewayClient client, TestServer server) throws IOException {
    return closeLater(client.connect(LOCAL, server.port()).orElseThrow());
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }
}
