package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes wrong on the way to a server. The acceptance tests cover the calls themselves. */
class ClientFailuresTest {
  private final List<URI> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private CubbyClient client;

  @AfterEach
  void stop() {
    if (server != null) {
      client.close();
      server.stop(0);
    }
  }

  @Test
  void closedPortSaysToStartTheServer() throws IOException {
    int port;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    try (var unreachable = CubbyClient.create("http://127.0.0.1:" + port, "key", Duration.ZERO)) {
      assertThatThrownBy(unreachable::keys)
          .hasMessageContaining("refused")
          .isInstanceOfSatisfying(
              CubbyException.class, e -> assertThat(e.next()).contains("cubby up"));
    }
  }

  @Test
  void unknownHostIsBlamedOnDns() {
    assertThat(
            new Failures("http://cubby.test")
                .connection(new IOException(new UnknownHostException())))
        .hasMessageContaining("DNS");
  }

  @Test
  void problemArrivesWholeAlsoFromARefusedUpgrade() throws IOException {
    Problem problem = new Problem(ErrorCode.ENDED, "It has ended.", "Start another.");
    SandboxClient sandbox = answering(410, Json.MAPPER.writeValueAsString(problem)).sandbox("a");

    for (Runnable call :
        List.<Runnable>of(
            sandbox::status,
            () -> sandbox.files().open("f"),
            () -> sandbox.attach(ExecRequest.shell("true").build()))) {
      assertThatThrownBy(call::run)
          .isInstanceOfSatisfying(
              CubbyException.class, e -> assertThat(e.problem()).isEqualTo(problem));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"<html>Bad gateway</html>", "{}", "null"})
  void answerFromSomethingElseSaysSo(String body) throws IOException {
    assertThatThrownBy(answering(502, body)::keys)
        .hasMessageContaining("HTTP 502, but not as Cubby does");
  }

  @Test
  void unknownEnumValueInAResultReadsAsNull() throws IOException {
    Sandbox sandbox =
        answering(200, "{\"id\": \"a\", \"status\": \"new\", \"profile\": \"browser\"}")
            .sandbox("a")
            .status();

    assertThat(sandbox.status()).isNull();
    assertThat(sandbox.profile()).isEqualTo(Profile.BROWSER);
  }

  @Test
  void unknownErrorCodeReadsAsInternalAndKeepsItsWords() throws IOException {
    String body = "{\"code\": \"new\", \"message\": \"No.\", \"next\": \"Wait.\"}";

    assertThatThrownBy(answering(451, body)::keys)
        .isInstanceOfSatisfying(
            CubbyException.class,
            e ->
                assertThat(e.problem()).isEqualTo(new Problem(ErrorCode.INTERNAL, "No.", "Wait.")));
  }

  @Test
  void unavailableFromCubbyItselfIsNotRepeated() throws IOException {
    Problem problem = new Problem(ErrorCode.UNAVAILABLE, "Its database is away.", "Check.");
    answering(503, Json.MAPPER.writeValueAsString(problem));

    try (var patient =
        CubbyClient.create("http://127.0.0.1:" + server.getAddress().getPort(), "key")) {
      assertThatThrownBy(() -> patient.sandbox("a").exec("true")).hasMessage(problem.message());
    }
    assertThat(requests).hasSize(1);
  }

  @Test
  void logThatEndsWithoutAResultIsAFailure() throws IOException {
    ProcessClient process =
        answering(200, "\n{\"stream\":\"stdout\",\"data\":\"aGk=\"}\n").sandbox("a").process("p");
    List<OutputEvent> events = new ArrayList<>();

    assertThatThrownBy(() -> process.stream(null, true, events::add))
        .hasMessageContaining("ended early");
    assertThat(events)
        .singleElement()
        .satisfies(event -> assertThat(event.data()).asString(UTF_8).isEqualTo("hi"));
  }

  @Test
  void namesAndPathsStayText() throws IOException {
    answering(200, "content").sandbox("a/b c?").files().read("x&user=root+#");

    assertThat(requests)
        .singleElement()
        .hasToString("/v1/sandboxes/a%2Fb%20c%3F/files?path=x%26user%3Droot%2B%23");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "localhost:7700",
        "ftp://cubby.test",
        "http://me:secret@cubby.test",
        "http://a b",
        "http://cubby.test:99999"
      })
  void malformedUrlIsRefusedAndNotRepeated(String url) {
    assertThatThrownBy(() -> CubbyClient.create(url, "key"))
        .isInstanceOf(CubbyException.class)
        .hasMessageNotContaining("secret");
  }

  @Test
  void keyCannotAddAHeader() {
    assertThatThrownBy(() -> CubbyClient.create("http://cubby.test", "secret\r\nX: y"))
        .isInstanceOf(CubbyException.class)
        .hasMessageNotContaining("secret");
  }

  private CubbyClient answering(int status, String body) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestURI());
          byte[] bytes = body.getBytes(UTF_8);
          exchange.sendResponseHeaders(status, bytes.length);
          exchange.getResponseBody().write(bytes);
          exchange.close();
        });
    server.start();
    client =
        CubbyClient.create(
            " HTTP://127.0.0.1:" + server.getAddress().getPort() + "/ ", "key\n", Duration.ZERO);
    return client;
  }
}
