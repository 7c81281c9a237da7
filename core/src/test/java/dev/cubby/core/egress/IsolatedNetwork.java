package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.settings.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/**
 * A small internet in a network namespace with no way out: a DNS server on loopback, a web server
 * that answers on every address with that address, a proxy, and a gateway with and without it.
 */
final class IsolatedNetwork {
  static final int WEB_PORT = 8080;
  static final String PUBLIC = "11.0.0.7";
  static final String OWN = "12.0.0.1";

  private static final String SET_UP =
      """
      set -e
      ip link set lo up
      ip address add 12.0.0.1/32 dev lo
      for range in 11.0.0.0/8 10.0.0.0/8 169.254.0.0/16 198.18.0.0/15; do
        ip route add local $range dev lo
      done
      echo 'nameserver 127.0.0.53' >resolv.conf
      echo 'hosts: files dns' >nsswitch.conf
      echo '11.0.0.9 in-hosts-file.test' >hosts
      for file in resolv.conf nsswitch.conf hosts; do mount --bind $file /etc/$file; done
      exec "$@"
      """;
  private static final Map<String, List<String>> ZONE =
      Map.of(
          "public.test.", List.of(PUBLIC),
          "private.test.", List.of("10.0.0.5"),
          "mirror.test.", List.of("10.0.0.6"),
          "mixed.test.", List.of("10.0.0.5", PUBLIC),
          "metadata.test.", List.of("169.254.169.254"),
          "own.test.", List.of(OWN));

  private IsolatedNetwork() {}

  /** Serves at {@code direct} and {@code proxied} in the folder, until its input is closed. */
  static Process start(Path folder) throws IOException {
    Process process =
        new ProcessBuilder(
                "unshare",
                "--net",
                "--mount",
                "sh",
                "-c",
                SET_UP,
                "sh",
                System.getProperty("java.home") + "/bin/java",
                "-Dsun.net.inetaddr.ttl=0",
                "-cp",
                System.getProperty("java.class.path"),
                IsolatedNetwork.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> Files.exists(folder.resolve("proxied")) || !process.isAlive());
    assertThat(process.isAlive()).as(Files.readString(folder.resolve("log"))).isTrue();
    return process;
  }

  public static void main(String[] arguments) throws IOException {
    try (DatagramSocket dns = new DatagramSocket(53, InetAddress.ofLiteral("127.0.0.53"));
        TestServer _ = new TestServer("0.0.0.0", WEB_PORT, IsolatedNetwork::web);
        TestServer _ = new TestServer("127.0.0.1", 3128, IsolatedNetwork::proxy);
        EgressGateway _ = gateway("direct", Map.of());
        EgressGateway _ = gateway("proxied", Map.of("egress.proxy", "http://127.0.0.1:3128"))) {
      Thread.startVirtualThread(() -> serveNames(dns));
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private static EgressGateway gateway(String socket, Map<String, String> settings) {
    return EgressGateway.open(
        UnixDomainSocketAddress.of(socket),
        new Settings(settings),
        List.of("mirror.test:" + WEB_PORT),
        new MemoryLedger(),
        new NoServices(),
        new MemoryCustoms());
  }

  private static void web(Socket connection) throws IOException {
    connection.getInputStream().readAllBytes();
    connection
        .getOutputStream()
        .write(connection.getLocalAddress().getHostAddress().getBytes(UTF_8));
  }

  /** Its tunnels hold the line that asked for them, sent in one piece with the proxy's answer. */
  private static void proxy(Socket connection) throws IOException {
    String request =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8)).readLine();
    String status = request.contains("blocked.test") ? "403 No" : "200 OK";
    connection
        .getOutputStream()
        .write("HTTP/1.1 %s\r\nVia: test\r\n\r\n%s".formatted(status, request).getBytes(UTF_8));
    connection.getInputStream().readAllBytes();
  }

  private static void serveNames(DatagramSocket dns) {
    boolean rebound = true;
    try {
      while (true) {
        DatagramPacket packet = new DatagramPacket(new byte[512], 512);
        dns.receive(packet);
        Message message = new Message(packet.getData());
        var question = message.getQuestion();
        String name = question.getName().toString();
        List<String> addresses = ZONE.getOrDefault(name, List.of());
        if (name.equals("rebinding.test.")) {
          rebound ^= question.getType() == Type.A;
          addresses = List.of(rebound ? "127.0.0.1" : PUBLIC);
        }
        message.getHeader().setFlag(Flags.QR);
        message.getHeader().setFlag(Flags.RA);
        message.getHeader().setRcode(addresses.isEmpty() ? Rcode.NXDOMAIN : Rcode.NOERROR);
        for (String address : question.getType() == Type.A ? addresses : List.<String>of()) {
          message.addRecord(
              new ARecord(question.getName(), DClass.IN, 0, InetAddress.ofLiteral(address)),
              Section.ANSWER);
        }
        packet.setData(message.toWire());
        dns.send(packet);
      }
    } catch (IOException e) {
      if (!dns.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
