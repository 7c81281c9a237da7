package dev.cubby.core.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.egress.Outbound;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.junit.jupiter.api.Test;

class CourierTest {
  @Test
  void dialsTheJudgedAddressWhateverTheNameStandsFor() throws Exception {
    assertThat(
            headOf(
                "http://registry.invalid:%d/v2/",
                _ -> new Outbound.Direct(List.of(InetAddress.getLoopbackAddress()))))
        .startsWith("GET /v2/ HTTP/1.1")
        .anyMatch(line -> line.startsWith("Host: registry.invalid:"));
  }

  @Test
  void asksAProxyForATunnelAndShowsItNoCredentials() throws Exception {
    assertThat(
            headOf(
                "https://registry.invalid/v2/%d", port -> new Outbound.Proxied("127.0.0.1", port)))
        .startsWith("CONNECT registry.invalid:443 HTTP/1.1")
        .noneMatch(line -> line.contains("secret"));
  }

  @Test
  void aRegistryThatSpeaksPlainHttpIsCalledSo() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket listener = new ServerSocket(0, 1, loopback);
        Courier courier =
            new Courier(
                _ -> new Outbound.Direct(List.of(loopback)),
                DefaultClientTlsStrategy.createDefault())) {
      Thread.startVirtualThread(
          new FutureTask<>(() -> {
            try (Socket socket = listener.accept()) {
              socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
              return socket.getInputStream().readAllBytes();
            }
          }));
      URI uri = URI.create("https://registry.invalid:%d/v2/".formatted(listener.getLocalPort()));

      assertThatThrownBy(() -> courier.send("GET", uri, "*/*", _ -> {}))
          .isInstanceOfSatisfying(
              IOException.class,
              e -> assertThat(Courier.unreachable(uri, e)).hasMessageContaining("plain HTTP"));
    }
  }

  /** What a listener on loopback hears; {@code url} and {@code way} get its port. */
  private static List<String> headOf(String url, IntFunction<Outbound.Way> way) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Courier courier =
            new Courier(
                _ -> way.apply(listener.getLocalPort()),
                DefaultClientTlsStrategy.createDefault())) {
      FutureTask<List<String>> head = new FutureTask<>(() -> refuse(listener));
      Thread.startVirtualThread(head);
      try (Reply reply =
          courier.send(
              "GET",
              URI.create(url.formatted(listener.getLocalPort())),
              "*/*",
              request -> request.setHeader("Authorization", "secret"))) {
        assertThat(reply.status()).isEqualTo(502);
      }
      return head.get(1, TimeUnit.MINUTES);
    }
  }

  private static List<String> refuse(ServerSocket listener) throws IOException {
    try (Socket socket = listener.accept()) {
      List<String> head =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
              .lines()
              .takeWhile(line -> !line.isEmpty())
              .toList();
      socket
          .getOutputStream()
          .write("HTTP/1.1 502 No\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
      return head;
    }
  }
}
