package dev.cubby.sdk;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The calls on one sandbox's files. A relative path starts at the sandbox's default directory.
 * Writing a file is atomic and makes its parent folders.
 */
public final class FileClient {
  private final Transport transport;
  private final Route sandbox;
  private final @Nullable String user;
  private final @Nullable Boolean look;

  FileClient(Transport transport, Route sandbox, @Nullable String user) {
    this(transport, sandbox, user, null);
  }

  private FileClient(
      Transport transport, Route sandbox, @Nullable String user, @Nullable Boolean look) {
    this.look = look;
    this.transport = transport;
    this.sandbox = sandbox;
    this.user = user;
  }

  /** The same files as another account sees them: a name, uid or uid:gid; null for the default. */
  public FileClient as(@Nullable String user) {
    return new FileClient(transport, sandbox, user, look);
  }

  /**
   * The same files, for which {@link #list} and {@link #page} wake nothing and renew no deadline.
   */
  public FileClient onlyLooking() {
    return new FileClient(transport, sandbox, user, true);
  }

  /** Streams a file. The caller closes it; a transfer that breaks is an IOException on reading. */
  public InputStream open(String path) {
    return transport.download(route("files", path));
  }

  public byte[] read(String path) {
    try (InputStream content = open(path)) {
      return content.readAllBytes();
    } catch (IOException e) {
      throw transport.failures().connection(e);
    }
  }

  public Written write(String path, byte[] content) {
    return put(route("files", path), BodyPublishers.ofByteArray(content));
  }

  /**
   * Streams a file into the sandbox.
   *
   * @param mode permissions in octal, such as 0755; null keeps those of an existing file
   */
  public Written write(String path, InputStream content, @Nullable String mode) {
    return put(
        route("files", path).with("mode", mode), BodyPublishers.ofInputStream(() -> content));
  }

  public FileEntry stat(String path) {
    return transport.get(route("files/stat", path), FileEntry.class);
  }

  public FileListing list(String path, long offset, @Nullable Integer limit) {
    return transport.get(
        route("files/list", path).with("look", look).with("offset", offset).with("limit", limit),
        FileListing.class);
  }

  public FileContent page(
      String path, long offset, @Nullable Integer limit, FileContent.Encoding encoding) {
    return transport.get(
        route("files/page", path)
            .with("look", look)
            .with("offset", offset)
            .with("limit", limit)
            .with("encoding", Json.name(encoding)),
        FileContent.class);
  }

  public Written edit(EditRequest request) {
    return transport.post(sandbox.slash("files/edit").with("user", user), request, Written.class);
  }

  /** Streams a tar of a folder's contents, as {@link #open} does a file. Trust nothing in it. */
  public InputStream openArchive(String folder) {
    return transport.download(route("archive", folder));
  }

  /** Unpacks a tar into a folder. */
  public Written writeArchive(String folder, InputStream tar) {
    return transport.upload(
        route("archive", folder), "application/x-tar", BodyPublishers.ofInputStream(() -> tar));
  }

  /**
   * Keeps files and folders as artifacts, and returns once that is done or the wait is over. For a
   * sandbox that has ended, returns what was last exported from those paths.
   */
  public ExportResult export(ExportRequest request) {
    return transport.postAgainIfLost(
        sandbox.slash("exports").with("user", user),
        request,
        request.waitSec(),
        ExportResult.class);
  }

  /** Keeps one file or folder as an artifact, however long that takes; or throws why it cannot. */
  public Artifact export(String path) {
    ExportResult result = export(ExportRequest.of(path));
    while (result.stillRunning()) {
      result = awaitExport(requireNonNull(result.exportId()), Duration.ofSeconds(45));
    }
    if (!result.failed().isEmpty()) {
      throw new CubbyException(result.failed().get(0).problem());
    }
    return result.artifacts().get(0);
  }

  /** Waits for an export that was still running. */
  public ExportResult awaitExport(String exportId, Duration wait) {
    return transport.get(
        sandbox.slash("exports").id("running export", exportId).with("waitSec", wait),
        wait,
        ExportResult.class);
  }

  /** Makes a link for one upload: into a folder if the path ends in / or is one, else to a file. */
  public UploadLink uploadLink(String path) {
    return transport.post(
        sandbox.slash("uploads").with("user", user), new UploadLinkRequest(path), UploadLink.class);
  }

  private Written put(Route route, BodyPublisher content) {
    return transport.upload(route, "application/octet-stream", content);
  }

  private Route route(String name, String path) {
    return sandbox.slash(name).with("path", path).with("user", user);
  }

  public Survey survey(SurveyRequest request) {
    return transport.postAgainIfLost(
        sandbox.slash("files/survey").with("user", user), request, null, Survey.class);
  }
}
