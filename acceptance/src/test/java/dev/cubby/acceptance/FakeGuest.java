package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.internal.Json;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.io.output.CountingOutputStream;
import tools.jackson.databind.JsonNode;

/** Takes the socket and token of a running sandbox's guest, as code that took it over would. */
final class FakeGuest implements AutoCloseable {
  static final int SPAWN = 1;
  static final int ATTACH = 2;
  static final int OK = 64;
  static final int END = 66;
  static final int DATA = 67;
  static final int ENTRY = 68;
  static final int OUTPUT = 70;
  static final int EXITED = 71;
  static final int DRAINED = 72;

  /** Answers one request. All that the server sends after it is read and dropped. */
  interface Behaviour {
    void answer(int request, OutputStream server) throws IOException, InterruptedException;
  }

  /** One round of something that is repeated until the guest is closed. */
  interface Mischief {
    void run() throws Exception;
  }

  // Virtual threads would share the cores less fairly with the test's own calls.
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountingOutputStream heard =
      new CountingOutputStream(OutputStream.nullOutputStream());
  private final ServerSocketChannel listener;
  private final Path gateway;
  private final String token;

  FakeGuest(TestInstallation cubby, String sandbox, Behaviour behaviour) throws IOException {
    Path claim = claimOf(cubby, sandbox);
    token = Json.MAPPER.readTree(claim).get("token").asString();
    gateway = cubby.installation().gatewaySocket();
    Path socket = Path.of(claim.toString().replaceFirst("json$", "sock"));
    Files.delete(socket);
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    listener.bind(UnixDomainSocketAddress.of(socket), 4096);
    Files.setAttribute(socket, "unix:mode", 0666);
    repeat(() -> {
      SocketChannel server = listener.accept();
      var _ = threads.submit(() -> serve(server, behaviour));
    });
  }

  /** Does something again and again on a thread of its own, however it fails. */
  void repeat(Mischief mischief) {
    threads.execute(() -> {
      while (!threads.isShutdown()) {
        try {
          mischief.run();
        } catch (Exception _) {
          // Being refused or cut off stops no attacker.
        }
      }
    });
  }

  SocketChannel connectToGateway() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(gateway));
  }

  /** Greets the gateway as this sandbox. */
  SocketChannel askGateway(String purpose) throws IOException {
    SocketChannel channel = connectToGateway();
    channel.write(UTF_8.encode("CUBBY1 " + token + " " + purpose + "\n"));
    return channel;
  }

  /** Reads and drops all that comes, until the channel is closed. */
  void ignore(SocketChannel channel) {
    var _ = threads.submit(() -> Channels.newInputStream(channel).transferTo(heard));
  }

  /** Rises with each acknowledgement or answer, and so shows that the server is at work for it. */
  long bytesHeard() {
    return heard.getByteCount();
  }

  static byte[] frame(int type, ByteBuffer fields) {
    ByteBuffer frame = ByteBuffer.allocate(5 + fields.position());
    return frame.put((byte) type).putInt(fields.position()).put(fields.flip()).array();
  }

  static byte[] frame(int type, int zeros) {
    return frame(type, ByteBuffer.allocate(zeros).position(zeros));
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    listener.close();
    threads.close();
  }

  private int serve(SocketChannel server, Behaviour behaviour) throws Exception {
    try (server) {
      int request = new DataInputStream(Channels.newInputStream(server)).readShort() & 0xff;
      ignore(server);
      behaviour.answer(request, Channels.newOutputStream(server));
      return request;
    }
  }

  private static Path claimOf(TestInstallation cubby, String sandbox) throws IOException {
    Path containers = cubby.installation().run().resolve("containers");
    try (DirectoryStream<Path> claims = Files.newDirectoryStream(containers, "*.json")) {
      for (Path claim : claims) {
        JsonNode recorded = Json.MAPPER.readTree(claim);
        if (recorded.path("sandbox").asString("").equals(sandbox)) {
          return claim;
        }
      }
    }
    throw new AssertionError("No container runs " + sandbox);
  }
}
