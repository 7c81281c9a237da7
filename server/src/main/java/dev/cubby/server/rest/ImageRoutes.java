package dev.cubby.server.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.image.ProjectImages;
import dev.cubby.core.image.SnapshotArchives;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.ImageList;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.sdk.internal.Headers;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of images, and of snapshots that travel as images. */
final class ImageRoutes {
  private static final String TAR = "application/x-tar";

  /** Proxies refuse long headers, and encoding makes text longer. */
  private static final int MAX_LEFT_OUT_LENGTH = 600;

  private ImageRoutes() {}

  record Which(@Doc("The image's name, such as python:3.13.") String name) {}

  record NewName(
      @Doc("For an archive of one image: its name, in place of those in the archive.")
          @Nullable String name) {}

  record Patience(@Doc("Seconds to wait (default 45).") @Nullable Double waitSec) {}

  static List<Route> of(ProjectImages images, SnapshotArchives archives) {
    return List.of(
        Route.of("GET /v1/images", "listImages", "List Cubby's own images, then the project's.")
            .returns(ImageList.class, call -> images.list(call.caller())),
        Route.of(
                "POST /v1/images/pulls",
                "pullImage",
                "Pull an image from a registry, or join the pull of it that is under way.")
            .body(ImagePullRequest.class)
            .returns(
                ImagePull.class,
                call -> images.pulls().pull(call.caller(), call.body(ImagePullRequest.class))),
        Route.of(
                "GET /v1/images/pulls/{pullId}",
                "awaitPull",
                "Wait for a pull. If it has failed, its failure is the answer.")
            .query(Patience.class)
            .returns(
                ImagePull.class,
                call ->
                    images
                        .pulls()
                        .await(
                            call.caller(),
                            call.path("pullId"),
                            call.query(Patience.class).waitSec())),
        Route.of(
                "PUT /v1/images/archive",
                "loadImages",
                "Load what docker save wrote, or an OCI archive: plain, gzip or zstd.")
            .query(NewName.class)
            .body(TAR)
            .returns(
                ImageList.class,
                call ->
                    call.exchange()
                        .receive(tar ->
                            images.load(
                                call.caller(),
                                tar,
                                call.query(NewName.class).name(),
                                call.exchange().announcedBytes()))),
        Route.of(
                "DELETE /v1/images",
                "deleteImage",
                "Take an image's name away. Its files go once nothing needs them.")
            .query(Which.class)
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    images.delete(
                        call.caller(),
                        call.query(Which.class).name(),
                        call.query(DryRun.class).isSet())),
        Route.of(
                "GET /v1/snapshots/{snapshot}/archive",
                "exportSnapshot",
                "Stream a snapshot or checkpoint out, with its image, as an OCI archive. The header"
                    + " X-Cubby-Left-Out says, percent-encoded, what an archive cannot hold.")
            .streams(TAR, (call, out) -> export(archives, call, out)),
        Route.of(
                "PUT /v1/snapshots/{snapshot}/archive",
                "importSnapshot",
                "Make a snapshot with this name from an export: plain, gzip or zstd.")
            .body(TAR)
            .returns(
                Snapshot.class,
                call ->
                    call.exchange()
                        .receive(tar ->
                            archives.importAs(
                                call.caller(),
                                call.path("snapshot"),
                                tar,
                                call.exchange().announcedBytes()))));
  }

  private static void export(SnapshotArchives archives, Call call, OutputStream out)
      throws IOException {
    SnapshotArchives.Export export = archives.export(call.caller(), call.path("snapshot"));
    if (!export.leftOut().isEmpty()) {
      String text = Texts.abbreviate(String.join("\n", export.leftOut()), MAX_LEFT_OUT_LENGTH);
      call.exchange()
          .response()
          .getHeaders()
          .put(Headers.LEFT_OUT, URLEncoder.encode(text, UTF_8).replace("+", "%20"));
    }
    export.archive().writeTo(out);
  }
}
