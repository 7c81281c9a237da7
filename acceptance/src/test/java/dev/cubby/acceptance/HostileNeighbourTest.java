package dev.cubby.acceptance;

import static dev.cubby.acceptance.FakeGuest.frame;
import static dev.cubby.acceptance.SandboxFixture.patiently;
import static dev.cubby.acceptance.SandboxFixture.succeeded;
import static java.io.OutputStream.nullOutputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.SurveyRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Type;

/**
 * One sandbox's guest lies, floods or stalls, while its caller keeps using it. Another sandbox's
 * commands, files and egress go on, and so do the server's timers.
 */
@Tag("slow")
@Timeout(240)
class HostileNeighbourTest {
  private static final String HOST = "host.cubby.internal";
  private static final int MOST_COMMANDS = 128;
  private static final int ACKNOWLEDGEMENT_BYTES = 21;
  private static final int LARGEST_CONTENT = 256 << 10;

  private static HttpServer web;
  private static ServerSocket deaf;
  private static TestInstallation cubby;
  private static SandboxClient neighbour;

  /** Rises for as long as the mischief goes on. */
  private final AtomicLong deeds = new AtomicLong();

  private long server;
  private SandboxClient hostile;
  private FakeGuest guest;

  @BeforeAll
  static void up() throws IOException {
    web = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    web.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    web.start();
    deaf = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
    String allowed =
        "%s:%d, %s:%d".formatted(HOST, web.getAddress().getPort(), HOST, deaf.getLocalPort());
    cubby =
        TestInstallation.start(
            Map.of(
                "server.heap", "128 MiB",
                "size.memory", "256 MiB",
                "egress.allow-private", allowed));
    neighbour = start(StartRequest.builder());
  }

  @AfterAll
  static void down() throws IOException {
    web.stop(0);
    deaf.close();
    cubby.close();
  }

  @BeforeEach
  void startHostileSandbox() {
    patiently().until(cubby::isHealthy);
    server = cubby.pid(TestInstallation.Part.SERVER);
    hostile = start(StartRequest.builder());
  }

  @AfterEach
  void closeGuest() throws IOException {
    guest.close();
  }

  @Test
  void aGuestThatNeverAnswers() throws IOException {
    takeOver((_, _) -> {
      deeds.incrementAndGet();
      new CountDownLatch(1).await();
    });
    for (int each = 0; each < 30; each++) {
      everyCall().forEach(guest::repeat);
    }
    patiently().until(() -> deeds.get() >= 100);
    assertOthersGoOn();
  }

  @Test
  void aGuestThatLies() throws IOException {
    Random random = new Random(1);
    takeOver((request, server) -> server.write(lie(request, random)));
    Queue<String> serverFaults = new ConcurrentLinkedQueue<>();
    for (FakeGuest.Mischief call : everyCall()) {
      guest.repeat(() -> {
        try {
          call.run();
        } catch (CubbyException e) {
          if (e.code() == ErrorCode.INTERNAL) {
            serverFaults.add(e.getMessage());
          }
        }
        deeds.incrementAndGet();
      });
    }
    patiently().until(() -> deeds.get() >= 500);
    assertOthersGoOnWhileRising(deeds::get);
    assertThat(serverFaults).as(cubby::output).isEmpty();
  }

  /** The second size is the one of which a batch holds most. */
  @ParameterizedTest
  @ValueSource(ints = {1, LARGEST_CONTENT - 1})
  void aGuestWhoseCommandsAllPrintWithoutEnd(int frameBytes) throws IOException {
    CountDownLatch allStarted = new CountDownLatch(1);
    takeOver((_, server) -> {
      server.write(frame(FakeGuest.OK, 4));
      allStarted.await();
      printForEver(server, frameBytes);
    });
    for (int each = 0; each < MOST_COMMANDS; each++) {
      hostile.exec(
          ExecRequest.shell("yes").background(each % 2 == 0).waitUpTo(Duration.ZERO).build());
    }
    long before = guest.bytesHeard();
    allStarted.countDown();
    patiently().until(() -> guest.bytesHeard() - before >= MOST_COMMANDS * ACKNOWLEDGEMENT_BYTES);
    assertOthersGoOnWhileRising(guest::bytesHeard);
  }

  /** Nothing in such a call waits, so it could keep a carrier thread to itself. */
  @Test
  void aGuestWhoseFileComesByteByByteWithoutEnd() throws IOException {
    byte[] drops = repeated(frame(FakeGuest.DATA, 1), 10_000);
    takeOver((_, server) -> {
      server.write(frame(FakeGuest.OK, 0));
      server.write(entry(100 << 20));
      while (true) {
        server.write(drops);
        deeds.incrementAndGet();
      }
    });
    for (int each = 0; each < 4 * Runtime.getRuntime().availableProcessors(); each++) {
      guest.repeat(() -> hostile.files().survey(new SurveyRequest("/a", null, null, true)));
    }
    patiently().until(() -> deeds.get() >= 100);
    assertOthersGoOnWhileRising(deeds::get);
  }

  @Test
  void aGuestThatCrowdsTheGateway() throws IOException {
    takeOver((_, _) -> {});
    guest.repeat(() -> hold(guest::connectToGateway));
    guest.repeat(() -> hold(() -> guest.askGateway("dns")));
    guest.repeat(
        () -> hold(() -> guest.askGateway("tcp %s %d -".formatted(HOST, deaf.getLocalPort()))));
    patiently().until(() -> deeds.get() >= 3000);
    assertOthersGoOnWhileRising(deeds::get);
  }

  /** The gateway answers this kind of question by itself, and asks no resolver. */
  @Test
  void aGuestThatAsksForNamesWithoutPause() throws IOException {
    byte[] query =
        Message.newQuery(
                org.xbill.DNS.Record.newRecord(Name.fromString("a.test."), Type.TXT, DClass.IN))
            .toWire();
    byte[] queries =
        repeated(
            ByteBuffer.allocate(2 + query.length).putChar((char) query.length).put(query).array(),
            100);
    takeOver((_, _) -> {});
    for (int each = 0; each < 4 * Runtime.getRuntime().availableProcessors(); each++) {
      guest.repeat(() -> {
        try (SocketChannel channel = guest.askGateway("tcp 198.19.0.1 53 -")) {
          guest.ignore(channel);
          while (true) {
            Channels.newOutputStream(channel).write(queries);
          }
        }
      });
    }
    patiently().until(() -> guest.bytesHeard() >= 4_000_000);
    assertOthersGoOnWhileRising(guest::bytesHeard);
  }

  private void assertOthersGoOnWhileRising(LongSupplier mischief) {
    assertNeighbourWorks();
    long soFar = mischief.getAsLong();
    patiently().until(() -> mischief.getAsLong() > soFar);
    assertOthersGoOn();
  }

  private void assertOthersGoOn() {
    assertNeighbourWorks();
    SandboxClient brief = start(StartRequest.builder());
    brief.renew(new RenewRequest(1L, null));
    patiently().until(() -> brief.status().status() == SandboxStatus.EXPIRED);
    assertThat(hostile.stop().status().isFinal()).isTrue();
    assertThat(cubby.pid(TestInstallation.Part.SERVER)).as(cubby::output).isEqualTo(server);
  }

  private static void assertNeighbourWorks() {
    neighbour.files().write("in", "text".getBytes(UTF_8));
    String script =
        "tr a-z A-Z <in >out; curl -sS -w '%%{http_code}' http://%s:%d/"
            .formatted(HOST, web.getAddress().getPort());
    ExecRequest request = ExecRequest.shell(script).waitUpTo(SandboxFixture.PATIENCE).build();
    assertThat(succeeded(neighbour.exec(request)).stdout()).isEqualTo("204");
    assertThat(neighbour.files().read("out")).asString(UTF_8).isEqualTo("TEXT");
  }

  private void takeOver(FakeGuest.Behaviour behaviour) throws IOException {
    guest = new FakeGuest(cubby, hostile.status().id(), behaviour);
  }

  private List<FakeGuest.Mischief> everyCall() {
    return List.of(
        () -> hostile.exec(ExecRequest.shell("true").waitUpTo(Duration.ofMillis(50)).build()),
        hostile::processes,
        () -> hostile.files().stat("/a"),
        () -> hostile.files().list("/a", 0, null),
        () -> hostile.files().write("/a", new byte[1]),
        () -> {
          try (InputStream tar = hostile.files().openArchive("/a")) {
            tar.transferTo(nullOutputStream());
          }
        });
  }

  /** Something like the right answer, with a few bytes changed. */
  private static byte[] lie(int request, Random random) {
    ByteArrayOutputStream answer = new ByteArrayOutputStream();
    if (request == FakeGuest.SPAWN || request == FakeGuest.ATTACH) {
      answer.writeBytes(frame(FakeGuest.OK, 4));
      answer.writeBytes(output(random.nextLong(1L << 60), 9));
      answer.writeBytes(frame(FakeGuest.EXITED, 12));
      answer.writeBytes(frame(FakeGuest.DRAINED, 0));
    } else {
      answer.writeBytes(random.nextBoolean() ? frame(FakeGuest.OK, 0) : new byte[0]);
      answer.writeBytes(entry(random.nextBoolean() ? 9 : Long.MAX_VALUE));
      answer.writeBytes(random.nextBoolean() ? frame(FakeGuest.DATA, 9) : new byte[0]);
      answer.writeBytes(frame(FakeGuest.END, 0));
    }
    byte[] bytes = answer.toByteArray();
    for (int left = random.nextInt(3); left > 0; left--) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    }
    return bytes;
  }

  /** It waits for no acknowledgement. */
  private static void printForEver(OutputStream server, int frameBytes) throws IOException {
    for (long offset = 0; ; ) {
      ByteArrayOutputStream frames = new ByteArrayOutputStream();
      for (; frames.size() < LARGEST_CONTENT; offset += frameBytes) {
        frames.writeBytes(output(offset, frameBytes));
      }
      frames.writeTo(server);
    }
  }

  private interface Connector {
    SocketChannel connect() throws IOException;
  }

  /** Opens more connections than the gateway has room for, and says nothing more on them. */
  private void hold(Connector connector) throws IOException {
    List<SocketChannel> held = new ArrayList<>();
    try {
      while (held.size() < 1500) {
        held.add(connector.connect());
        deeds.incrementAndGet();
      }
    } finally {
      for (SocketChannel channel : held) {
        channel.close();
      }
    }
  }

  private static SandboxClient start(StartRequest.Builder request) {
    return cubby.client().sandbox(cubby.client().start(request.size(0.5).build()).id());
  }

  private static byte[] output(long offset, int size) {
    byte[] text = new byte[size];
    Arrays.fill(text, (byte) 'y');
    text[size - 1] = '\n';
    return frame(
        FakeGuest.OUTPUT, ByteBuffer.allocate(9 + size).put((byte) 0).putLong(offset).put(text));
  }

  /** A file named {@code a}. */
  private static byte[] entry(long size) {
    ByteBuffer fields = ByteBuffer.allocate(64).put((byte) 0).putInt(0644).putLong(size).putLong(0);
    return frame(FakeGuest.ENTRY, fields.put(new byte[] {'a', 0, 0}));
  }

  private static byte[] repeated(byte[] bytes, int count) {
    ByteBuffer all = ByteBuffer.allocate(bytes.length * count);
    while (all.hasRemaining()) {
      all.put(bytes);
    }
    return all.array();
  }
}
