package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

/** Calls each operation on exposed ports, in the sandbox that the test has started. */
final class PortOperations {
  private PortOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.parameters.put("{sandboxPort}", "8000");
    api.call("exposePort", "", "{\"sandboxPort\": 8000}");
    assertThat(api.call("listPorts", "", "").get("ports")).hasSize(1);
    api.call("deletePort", "?dryRun", "");
    api.call("deletePort", "", "");
  }
}
