package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;

/** Calls each operation on exports, artifacts and upload links, for {@link OpenApiTest}. */
final class ArtifactOperations {
  private ArtifactOperations() {}

  /** {@code {id}} must be a sandbox that can be used. */
  static void callAll(OpenApiTest api) throws Exception {
    api.call("createUploadLink", "?user=root", "{\"path\": \"inbox/\"}");
    JsonNode export = api.call("exportFiles", "", "{\"paths\": [\"/etc/passwd\", \"missing\"]}");
    api.parameters.put("{exportId}", export.get("exportId").asString());
    api.parameters.put("{artifactId}", export.at("/artifacts/0/id").asString());
    api.call("awaitExport", "?waitSec=1", "");
    api.call("listArtifacts", "", "");
    api.call("getArtifact", "", "");
    assertThat(api.call("downloadArtifact", "", "").asString()).startsWith("root:");
    api.call("deleteArtifact", "?dryRun", "");
    api.call("deleteArtifact", "", "");
  }
}
