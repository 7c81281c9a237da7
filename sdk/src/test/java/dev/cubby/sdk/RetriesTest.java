package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Against a server that takes each request and loses its first reply, as a proxy before a
 * restarting one does.
 */
class RetriesTest {
  private static final String ID = "sbx_00000000000000000000";

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile String firstReply = "Bad gateway";
  private HttpServer server;
  private CubbyClient client;

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          boolean first = requests.size() % 2 == 1;
          byte[] reply = (first ? firstReply : "{}").getBytes(UTF_8);
          exchange.sendResponseHeaders(first ? 503 : 200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    server.start();
    client = CubbyClient.create("http://127.0.0.1:" + server.getAddress().getPort(), "key");
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
  }

  @Test
  void startsAndExecutionsAreRepeatedWithTheSameKeyOfTheirOwn() {
    client.start(StartRequest.builder().build());
    client.sandbox(ID).execute(ExecuteRequest.module("1").key(" ").build());
    client.sandbox(ID).execute(ExecuteRequest.module("1").build());

    assertThat(requests).hasSize(6).allMatch(body -> body.matches(".*\"key\":\"[0-9a-f-]{36}\".*"));
    assertThat(Set.copyOf(requests)).hasSize(3);
  }

  @Test
  void readsAndStopsByIdAreRepeated() {
    client.sandbox("name").status();
    client.sandbox(ID).stop();

    assertThat(requests).hasSize(4);
  }

  @Test
  void whatCouldTakeEffectTwiceIsSentOnce() {
    SandboxClient sandbox = client.sandbox("name");
    for (Runnable call :
        List.<Runnable>of(
            () -> sandbox.exec("rm a"),
            sandbox::stop,
            () -> sandbox.fork(1),
            () -> sandbox.screen().input(Action.click(1, 1)))) {
      requests.clear();

      assertThatThrownBy(call::run).isInstanceOf(CubbyException.class);

      assertThat(requests).hasSize(1);
    }
  }

  @Test
  void theServersOwnRefusalIsFinal() {
    firstReply = "{\"code\": \"unavailable\", \"message\": \"No worker.\", \"next\": \"Wait.\"}";

    assertThatThrownBy(() -> client.sandbox(ID).status()).hasMessage("No worker.");

    assertThat(requests).hasSize(1);
  }
}
