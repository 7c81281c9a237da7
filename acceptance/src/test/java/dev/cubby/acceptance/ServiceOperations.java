package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;

/**
 * Calls each operation on services, environments, devices and logs, in the sandbox that the test
 * has started.
 */
final class ServiceOperations {
  private ServiceOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.parameters.putAll(
        Map.of("{service}", "web", "{environment}", "described", "{deviceId}", "described"));
    api.call(
        "wireService",
        "?waitSec=30",
        "{\"name\": \"web\", \"port\": 8000, \"web\": true, \"cmd\": \"python3 -m http.server\"}");
    api.call("restartService", "", "");
    api.call("rotateService", "", "");
    assertThat(api.call("listServices", "", "").get("services")).hasSize(1);
    api.call("getSandbox", "", "");
    String version =
        api.call("publishVersion", "", "{\"service\": \"web\", \"label\": \"described\"}")
            .get("snapshot")
            .asString();
    assertThat(api.call("listVersions", "?service=web", "").get("versions")).hasSize(1);
    api.cubby.client().snapshots().delete(version);
    api.call("deleteService", "?dryRun", "");
    api.call("deleteService", "", "");

    api.call("setEnvironment", "", "{\"name\": \"described\", \"env\": {\"A\": \"b\"}}");
    api.call("listEnvironments", "", "");
    api.call("deleteEnvironment", "", "");

    api.call(
        "registerDevice",
        "",
        "{\"deviceId\": \"described\", \"address\": \"localhost:%d\"}"
            .formatted(TestInstallation.freePort()));
    assertThat(api.call("attachDevice", "", "{}").get("message").asString())
        .contains("apt-get install -y adb");
    api.call("listDevices", "", "");
    api.call("releaseDevice", "", "{}");
    api.call("deleteDevice", "", "");

    api.call(
        "ingestLogs",
        "",
        "{\"entries\": [{\"level\": \"error\", \"message\": \"described\", \"stack\": \"at"
            + " a.js:1:1\"}]}");
    for (String name : List.of("searchLogs", "listErrors", "tailLogs")) {
      assertThat(api.call(name, "?query=described&since=1h", "").get("entries")).isNotEmpty();
    }
  }
}
