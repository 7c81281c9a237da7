package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class WebhooksTest extends HandoverFixture {
  @Test
  void anAnnouncementIsTriedAgainAndOnlyAnOwnersWebhookMayBePrivate() throws IOException {
    Files.writeString(directory.resolve("authorities.pem"), "");
    List<String> received = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          received.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(received.size() == 1 ? 500 : 204, -1);
          exchange.close();
        });
    server.start();
    try {
      ProjectChange hook =
          new ProjectChange(
              null, " HTTP://127.0.0.1:%d/hook ".formatted(server.getAddress().getPort()), null);
      Caller admin = caller(Scope.ADMIN, null);
      core.projects().change(admin, hook);
      assertThat(refusal(() -> core.handovers().webhooks().test(admin)).message())
          .contains("only one that an owner sets");
      assertThat(received).isEmpty();

      core.projects().change(owner, hook);
      Review review = ask("Try it");
      core.handovers().webhooks().sendDue();
      await()
          .untilAsserted(
              () -> assertThat(core.projects().get(owner).webhookProblem()).contains("500"));
      restart("first", Map.of());
      pass(Duration.ofSeconds(15));
      core.handovers().webhooks().sendDue();
      await()
          .until(() ->
              store
                  .read(db -> db.select("SELECT id FROM announcements").list(Row::asText))
                  .isEmpty());
      assertThat(received).hasSize(2).allMatch(body -> body.contains(review.shareUrl()));
      assertThat(core.projects().get(owner).webhookProblem()).isNull();
    } finally {
      server.stop(0);
    }
  }
}
