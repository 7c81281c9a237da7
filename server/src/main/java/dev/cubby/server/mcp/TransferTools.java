package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.artifact.Exports;
import dev.cubby.core.artifact.Picture;
import dev.cubby.core.file.Place;
import dev.cubby.core.project.Caller;
import dev.cubby.core.upload.Uploads;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.UploadLink;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tools that move files between a sandbox and a person, by link. */
final class TransferTools {
  private static final int MAX_PICTURES = 4;

  private TransferTools() {}

  record GetRequest(
      @Doc(
              "One file or folder: absolute, or relative to /workspace (or the image's own"
                  + " directory).")
          @Nullable String path,
      @Doc("In place of path: up to 20 of them. One that fails does not affect the others.")
          @Nullable List<String> paths,
      @Doc("The files' media type, such as text/csv. Guessed by default.") @Nullable String type,
      @Doc("In place of path: goes on waiting for an export that was stillRunning.")
          @Nullable String exportId,
      @Doc("Seconds to wait before the result says stillRunning (default 45).")
          @Nullable Double waitSec,
      @Doc("The account whose rights apply. Default: the image's.") @Nullable String user) {

    List<String> all() {
      return Stream.concat(
              Stream.ofNullable(path), requireNonNullElse(paths, List.<String>of()).stream())
          .toList();
    }
  }

  record UploadRequest(
      @Doc(
              "Absolute, or relative to /workspace (or the image's own directory). End it with /"
                  + " for a folder. Missing folders are made.")
          String path,
      @Doc("The account whose rights apply and who owns the files. Default: the image's.")
          @Nullable String user) {}

  /** An artifact in this toolset's words. */
  record Got(
      String path,
      String url,
      String artifactId,
      long version,
      String name,
      String type,
      long bytes,
      String sha256,
      Instant urlExpiresAt,
      Instant expiresAt) {

    static Got of(Artifact artifact) {
      return new Got(
          artifact.path(),
          artifact.url(),
          artifact.id(),
          artifact.version(),
          artifact.name(),
          artifact.type(),
          artifact.size(),
          artifact.sha256(),
          artifact.urlExpiresAt(),
          artifact.expiresAt());
    }
  }

  record One(@JsonUnwrapped Got artifact, @Nullable String notice) {}

  record Several(
      boolean stillRunning,
      @Nullable String exportId,
      @Nullable String notice,
      List<ExportResult.Failure> failed,
      List<Got> artifacts) {}

  static Tool get(Exports exports, Artifacts artifacts) {
    return new Tool(
        "sandbox_get",
        "Hand over files",
        """
        Give the person a file or folder from a sandbox, such as a patch, a report or a build, or \
        look at an image yourself. It is kept as an artifact for 7 days, also after the sandbox \
        ends. To read text yourself, use sandbox_files.
        - The result has url, artifactId, bytes, sha256 and expiresAt (when the artifact is \
        deleted). With paths, it has artifacts[] of those, and failed[].
        - Anyone who has url can download the file, for 1 hour (urlExpiresAt). Share it exactly as \
        returned. Call again for a fresh one.
        - A folder comes as a tar.gz of its contents. An artifact may take 4 GiB unless the owner \
        changed that.
        - A PNG, JPEG, GIF or WebP image under about 700 KB also comes inline.
        - Unchanged content gives the same artifact; changed content gives a new version.
        - If the result says stillRunning, call again with its exportId, and do not change the \
        files or stop the sandbox until it is done.
        - Once the sandbox has ended you get only paths that were exported before, so export \
        before sandbox_stop.
        """,
        Set.of(IDEMPOTENT),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(GetRequest.class)),
        List.of(Illustrated.class),
        (caller, arguments) -> {
          GetRequest request = arguments.as(GetRequest.class);
          String sandbox = Target.of(arguments);
          ExportResult result =
              request.exportId() != null
                  ? exports.await(caller, sandbox, request.exportId(), request.waitSec())
                  : exports.export(
                      caller,
                      sandbox,
                      new ExportRequest(request.all(), request.type(), request.waitSec()),
                      request.user());
          return illustrated(artifacts, caller, result, worded(request, result));
        });
  }

  static Tool upload(Uploads uploads) {
    return new Tool(
        "sandbox_upload",
        "Ask for a file",
        """
        Get a link at which the person, in a browser, or a script, with curl -T FILE URL, uploads \
        one file or archive into a sandbox. Use it for their own files, and for anything binary or \
        too large for sandbox_files. path decides what happens:
        - A folder (path ends in /, or is a folder already): a .zip, .tar, .tar.gz or .tgz is \
        unpacked into it, as is an archive that is sent with no name. Any other file is stored in \
        it under its own name.
        - Any other path: the upload is stored as exactly that file, and is never unpacked.
        Files with the same names are replaced. The link needs no key, works for 1 hour, and takes \
        one upload; after a failed one it still works. Share it exactly as returned, and only with \
        the person. This call does not wait: once they say it is done, look at the path, or for an \
        upload step in sandbox_status.
        """,
        Set.of(),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(UploadRequest.class)),
        List.of(UploadLink.class),
        (caller, arguments) -> {
          UploadRequest request = arguments.as(UploadRequest.class);
          return uploads.create(
              caller, new Place(Target.of(arguments), request.path(), request.user()));
        });
  }

  /** A caller who asked for one path gets one artifact, or one failure. */
  private static Record worded(GetRequest request, ExportResult result) {
    boolean single =
        requireNonNullElse(request.paths(), List.of()).isEmpty()
            && !result.stillRunning()
            && result.artifacts().size() + result.failed().size() == 1;
    if (!single) {
      return new Several(
          result.stillRunning(),
          result.stillRunning() ? result.exportId() : null,
          result.notice(),
          result.failed(),
          result.artifacts().stream().map(Got::of).toList());
    }
    if (result.artifacts().isEmpty()) {
      throw new CubbyException(result.failed().getFirst().problem());
    }
    return new One(Got.of(result.artifacts().getFirst()), result.notice());
  }

  private static Record illustrated(
      Artifacts artifacts, Caller caller, ExportResult result, Record value) {
    List<Picture> pictures = new ArrayList<>();
    int room = Illustrated.roomBeside(value);
    for (Artifact artifact : result.artifacts()) {
      Optional<Picture> picture =
          pictures.size() < MAX_PICTURES
              ? artifacts.picture(caller, artifact.id(), room)
              : Optional.empty();
      if (picture.isPresent()) {
        pictures.add(picture.get());
        room -= (int) artifact.size();
      }
    }
    return pictures.isEmpty() ? value : new Illustrated(value, pictures);
  }
}
