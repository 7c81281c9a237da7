package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

/** Calls each operation on builds and toolchains, in a sandbox that is ready. */
final class BuildOperations {
  private BuildOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    String build = "{\"cmd\": \"date >stamp\", \"out\": [\"stamp\"], \"exclude\": [\"*.log\"]}";
    assertThat(api.call("build", "", build).has("reused")).isTrue();
    api.call("getBuildCache", "", "");
    assertThat(api.call("clearBuildCache", "?dryRun", "").has("wouldLose")).isTrue();
    api.call("clearBuildCache", "", "");
    assertThat(api.call("listToolchains", "", "").get("toolchains")).isNotEmpty();
  }
}
