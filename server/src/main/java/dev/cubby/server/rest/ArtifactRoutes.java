package dev.cubby.server.rest;

import dev.cubby.core.Core;
import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.file.Place;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ArtifactPage;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.UploadLink;
import dev.cubby.sdk.UploadLinkRequest;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.http.Attachments;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of exports, artifacts and upload links. */
final class ArtifactRoutes {
  private static final String EXPORTS = " /v1/sandboxes/{id}/exports";
  private static final String ARTIFACT = " /v1/artifacts/{artifactId}";
  private static final String BYTES = "application/octet-stream";

  private ArtifactRoutes() {}

  record Source(
      @Doc("Only those of this sandbox, by id or name. It may have ended.")
          @Nullable String sandboxId) {}

  record Patience(@Doc("Seconds to wait (default 45).") @Nullable Double waitSec) {}

  static List<Route> of(Core core) {
    Artifacts artifacts = core.artifacts();
    return List.of(
        Route.of(
                "POST" + EXPORTS,
                "exportFiles",
                "Keep files, and folders as tar.gz, as artifacts. For a sandbox that has ended, get"
                    + " what was last exported from these paths.")
            .query(FileRoutes.Who.class)
            .body(ExportRequest.class)
            .returns(
                ExportResult.class,
                call ->
                    core.exports()
                        .export(
                            call.caller(),
                            call.sandbox(),
                            call.body(ExportRequest.class),
                            call.query(FileRoutes.Who.class).user())),
        Route.of("GET" + EXPORTS + "/{exportId}", "awaitExport", "Wait for an export's result.")
            .query(Patience.class)
            .returns(
                ExportResult.class,
                call ->
                    core.exports()
                        .await(
                            call.caller(),
                            call.sandbox(),
                            call.path("exportId"),
                            call.query(Patience.class).waitSec())),
        Route.of(
                "GET /v1/artifacts",
                "listArtifacts",
                "List the project's artifacts, newest first, 100 to a page.")
            .query(Source.class)
            .query(SandboxRoutes.Paging.class)
            .returns(
                ArtifactPage.class,
                call ->
                    artifacts.list(
                        call.caller(),
                        call.query(Source.class).sandboxId(),
                        call.query(SandboxRoutes.Paging.class).cursor())),
        Route.of("GET" + ARTIFACT, "getArtifact", "Describe an artifact, with a fresh link.")
            .returns(Artifact.class, call -> artifacts.get(call.caller(), call.path("artifactId"))),
        Route.of(
                "GET" + ARTIFACT + "/content",
                "downloadArtifact",
                "Stream an artifact out. A Range header with one range is honoured.")
            .responds(
                new Content.Bytes(BYTES),
                call -> {
                  try (Artifacts.Download download =
                      artifacts.open(call.caller(), call.path("artifactId"))) {
                    Attachments.send(call.exchange(), download, BYTES);
                  }
                }),
        Route.of("DELETE" + ARTIFACT, "deleteArtifact", "Delete an artifact, and so end its links.")
            .query(SandboxRoutes.DryRun.class)
            .returns(
                Removal.class,
                call ->
                    artifacts.delete(
                        call.caller(),
                        call.path("artifactId"),
                        call.query(SandboxRoutes.DryRun.class).isSet())),
        Route.of(
                "POST /v1/sandboxes/{id}/uploads",
                "createUploadLink",
                "Make a link at which someone with no key can upload one file or archive.")
            .query(FileRoutes.Who.class)
            .body(UploadLinkRequest.class)
            .returns(
                UploadLink.class,
                call ->
                    core.uploads()
                        .create(
                            call.caller(),
                            new Place(
                                call.sandbox(),
                                call.body(UploadLinkRequest.class).path(),
                                call.query(FileRoutes.Who.class).user()))));
  }
}
