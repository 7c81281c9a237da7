package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

/** Calls each operation on workspaces. */
final class WorkspaceOperations {
  private WorkspaceOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.parameters.put(
        "{workspace}",
        api.call("createWorkspace", "", "{\"name\": \"described\"}").get("id").asString());
    api.call("listWorkspaces", "", "");
    api.call("getWorkspace", "", "");
    assertThat(api.call("archiveWorkspace", "?waitSec=60", "").get("status").asString())
        .isEqualTo("archived");
    assertThat(api.call("restoreWorkspace", "", "").get("status").asString()).isEqualTo("retained");
    api.call("deleteWorkspace", "?dryRun", "");
    api.call("deleteWorkspace", "", "");
  }
}
