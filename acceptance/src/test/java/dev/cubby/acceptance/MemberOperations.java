package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;

/** Calls each operation on projects, members and sessions, in a project of their own. */
final class MemberOperations {
  private MemberOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.call("createProject", "", "{\"name\": \"described\"}");
    api.key =
        api.call(
                "createKey",
                "",
                "{\"name\": \"x\", \"scope\": \"owner\", \"project\": \"described\"}")
            .get("secret")
            .asString();
    String preview =
        URI.create(
                api.call(
                        "startSandbox",
                        "",
                        "{\"size\": 0.5, \"services\": [{\"name\": \"web\", \"port\": 80, \"web\":"
                            + " true}]}")
                    .get("webUrl")
                    .asString())
            .getHost()
            .replace(".localhost", "");

    api.parameters.put(
        "{invitationId}", api.call("createInvitation", "", "{}").get("id").asString());
    api.call("revokeInvitation", "", "");
    String token =
        URI.create(api.call("createInvitation", "", "{}").get("url").asString()).getFragment();
    api.call("readInvitation", "", "{\"token\": \"%s\"}".formatted(token));
    api.call(
        "acceptInvitation",
        "",
        "{\"token\": \"%s\", \"name\": \"described\", \"password\": \"the first one\"}"
            .formatted(token));
    api.call(
        "changePassword", "", "{\"current\": \"the first one\", \"password\": \"the second one\"}");
    api.call("signIn", "", "{\"name\": \"described\", \"password\": \"the second one\"}");
    api.call("createPass", "", "{\"preview\": \"%s\", \"to\": \"/\"}".formatted(preview));
    GrantOperations.callAll(api, "described");
    api.parameters.put("{member}", "described");
    api.call("changeMember", "", "{\"scope\": \"read\"}");
    for (String name :
        List.of(
            "getSession",
            "signOut",
            "listMembers",
            "removeMember",
            "listProjects",
            "getProject",
            "getHostReport")) {
      api.call(name, "", "");
    }

    HttpServer webhook =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    webhook.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
    webhook.start();
    try {
      api.call(
          "changeProject",
          "",
          "{\"webhookUrl\": \"http://127.0.0.1:%d/\"}".formatted(webhook.getAddress().getPort()));
      api.call("testWebhook", "", "");
    } finally {
      webhook.stop(0);
    }
    api.call("turnOffProject", "", "{\"confirm\": \"described\"}");
    assertThat(api.call("turnOnProject", "", "").has("notice")).isFalse();
    api.key = api.cubby.key();
  }
}
