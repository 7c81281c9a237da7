package dev.cubby.acceptance;

import dev.cubby.sdk.StartRequest;
import java.util.List;

/** Calls each operation on executions and screens, the latter in a sandbox of its own. */
final class JobOperations {
  private JobOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.parameters.put(
        "{execution}",
        api.call("execute", "", "{\"key\": \"a\", \"command\": [\"echo\"]}").get("id").asString());
    for (String name :
        List.of(
            "streamExecution", "getExecution", "listExecutions", "cancelExecution", "getUsage")) {
      api.call(name, "", "");
    }

    String withScreen = api.adopt(ScreenFixture.ready(api.cubby, StartRequest.builder()));
    String earlier = api.parameters.put("{id}", withScreen);
    api.parameters.put("{stepId}", api.call("takeShot", "", "{}").get("stepId").asString());
    SandboxFixture.patiently().untilAsserted(() -> api.call("getThumbnail", "", ""));
    api.call("sendScreenInput", "", "{\"actions\": [{\"type\": \"move\", \"x\": 1, \"y\": 1}]}");
    api.call("createCdpToken", "", "");
    HandoverOperations.callAll(api);
    api.parameters.put("{id}", earlier);
  }
}
