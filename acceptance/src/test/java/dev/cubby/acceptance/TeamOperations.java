package dev.cubby.acceptance;

import java.util.List;

/** Calls each operation on secrets, egress rules, credits and the audit log. */
final class TeamOperations {
  private TeamOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.parameters.put("{secret}", "DESCRIBED");
    api.call(
        "setSecrets", "", "{\"name\": \"DESCRIBED\", \"value\": \"x\", \"hosts\": [\"a.test\"]}");
    api.call("injectSecrets", "", "{\"names\": [\"DESCRIBED\"]}");
    api.call("setEgress", "", "{\"deny\": [\"a.test\"]}");
    api.call("setProjectEgress", "", "{\"mode\": \"open\"}");
    api.call("changeCredits", "", "{\"unlimited\": true}");
    for (String name :
        List.of(
            "getSandbox",
            "listSecrets",
            "listSandboxSecrets",
            "deleteSecret",
            "getEgress",
            "getProjectEgress",
            "listCredits",
            "listAudit",
            "exportAudit",
            "getMetrics")) {
      api.call(name, "", "");
    }
  }
}
