package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

/** Calls each operation on checkpoints, snapshots and resting. It leaves the sandbox ready. */
final class CheckpointOperations {
  private CheckpointOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    api.call("saveCheckpoint", "", "{\"name\": \"described\"}");
    api.parameters.put("{snapshot}", "described");
    assertThat(api.call("listCheckpoints", "", "").get("checkpoints")).isNotEmpty();
    assertThat(api.call("getDiff", "", "").get("added")).isNotEmpty();
    assertThat(
            api.call("rewindSandbox", "", "{\"checkpoint\": \"described\", \"dryRun\": true}")
                .has("changes"))
        .isTrue();
    assertThat(api.call("rewindSandbox", "", "{\"checkpoint\": \"described\"}").has("undo"))
        .isTrue();
    api.adopt(api.call("forkSandbox", "", "{}").at("/sandboxes/0/id").asString());

    assertThat(api.call("listSnapshots", "", "").get("snapshots")).isNotEmpty();
    api.call("getSnapshot", "", "");
    assertThat(api.call("deleteSnapshot", "?dryRun", "").has("wouldLose")).isTrue();
    api.call("deleteSnapshot", "", "");

    api.call("freezeSandbox", "", "");
    api.call("parkSandbox", "", "");
    assertThat(api.call("wakeSandbox", "", "").get("status").asString()).isEqualTo("ready");
  }
}
