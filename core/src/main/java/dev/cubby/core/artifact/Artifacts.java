package dev.cubby.core.artifact;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.link.Links;
import dev.cubby.core.paging.Position;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ArtifactPage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What callers can do with artifacts that exist. Another project's is not found. */
public final class Artifacts {
  private static final int PAGE = 100;
  private static final int MAX_NAME_IN_URL = 80;

  private final Context context;
  private final Store store;
  private final Blobs blobs;
  private final Sandboxes sandboxes;
  private final Links links;
  private final ArtifactKeeper keeper;

  /** What one project's artifacts add up to. */
  record Usage(long count, long bytes) {}

  /** An artifact's content from its first byte, for the caller to close. */
  public record Download(String name, String type, long size, String sha256, InputStream content)
      implements Closeable {
    @Override
    public void close() throws IOException {
      content.close();
    }
  }

  public Artifacts(Context context, Blobs blobs, Sandboxes sandboxes, Links links) {
    this.context = context;
    this.store = context.store();
    this.blobs = blobs;
    this.sandboxes = sandboxes;
    this.links = links;
    this.keeper = new ArtifactKeeper(context, blobs);
  }

  public Exports exports(SandboxFiles files) {
    return new Exports(context, sandboxes, files, this, keeper);
  }

  /**
   * Keeps what Cubby has captured in a sandbox. Its name stands for a path, which no file's can be.
   */
  public Artifact keep(
      Caller caller, SandboxRow sandbox, String name, String type, Blobs.Content content) {
    try {
      return view(caller, keeper.keep(new NewArtifact(sandbox, name, name, type), 0, content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A page of the project's artifacts, or of one sandbox's. */
  public ArtifactPage list(Caller caller, @Nullable String sandbox, @Nullable String cursor) {
    SandboxId only = sandbox == null ? null : source(caller, sandbox);
    Position after = Position.parse(cursor);
    List<ArtifactRow> rows =
        store.read(db ->
            ArtifactTable.page(
                db, caller.project(), only, after.rank(), after.id(), PAGE + 1, context.now()));
    ArtifactRow last = rows.size() > PAGE ? rows.get(PAGE - 1) : null;
    return new ArtifactPage(
        rows.stream().limit(PAGE).map(row -> view(caller, row)).toList(),
        last == null ? null : new Position(last.createdAt(), last.id()).cursor());
  }

  /** Describes an artifact, with a fresh link. Looking does not renew it. */
  public Artifact get(Caller caller, String id) {
    return view(caller, require(caller, id));
  }

  public Download open(Caller caller, String id) throws IOException {
    return open(require(caller, id));
  }

  /** Opens what a download link leads to. */
  public Download openLink(String token) throws IOException {
    Links.Grant grant = links.check(Links.Purpose.DOWNLOAD, token);
    return open(
        find(grant.maker(), grant.subject())
            .orElseThrow(() ->
                CubbyException.notFound(
                    "The file behind this link has been deleted, or has expired.",
                    "Ask for it to be exported again.")));
  }

  /** The artifact as a picture, if it is one that a model can be shown and is small enough. */
  public Optional<Picture> picture(Caller caller, String id, int maxBytes) {
    return find(caller, id)
        .filter(artifact -> artifact.bytes() <= maxBytes)
        .flatMap(artifact -> {
          try (InputStream content = blobs.read(artifact.blob())) {
            return Picture.of(content.readNBytes(maxBytes));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  public Removal delete(Caller caller, String id, boolean dryRun) {
    caller.require(Scope.WRITE);
    ArtifactRow artifact = require(caller, id);
    if (dryRun) {
      return new Removal(
          artifact.id(),
          true,
          "Version %d of %s from the sandbox %s (%s), and every link to it."
              .formatted(
                  artifact.version(),
                  artifact.path(),
                  artifact.sandbox(),
                  Texts.bytes(artifact.bytes())));
    }
    keeper.delete(artifact);
    return new Removal(artifact.id(), false, null);
  }

  /**
   * Makes all of a project's artifacts unreachable at once. {@link #collect} deletes their content.
   */
  public static void expireAll(Sql db, ProjectId project) {
    db.execute("UPDATE artifacts SET expires_at = 0 WHERE project_id = ?", project);
    db.execute("UPDATE exports SET expires_at = 0 WHERE project_id = ?", project);
  }

  public void collect() {
    keeper.collect();
  }

  /** The sandbox that a reference means, also one that only its artifacts remember. */
  SandboxId source(Caller caller, String reference) {
    try {
      return sandboxes.find(caller, reference).id();
    } catch (CubbyException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
      return store
          .read(db -> ArtifactTable.sandbox(db, caller.project(), reference.strip(), context.now()))
          .orElseThrow(() -> e);
    }
  }

  Optional<ArtifactRow> find(Caller caller, String id) {
    return store.read(db -> ArtifactTable.find(db, caller.project(), id, context.now()));
  }

  Artifact view(Caller caller, ArtifactRow row) {
    Links.Link link = links.sign(caller, Links.Purpose.DOWNLOAD, row.id());
    return new Artifact(
        row.id(),
        row.sandbox().value(),
        row.path(),
        row.version(),
        row.name(),
        row.type(),
        row.bytes(),
        row.sha256(),
        row.createdAt(),
        row.expiresAt(),
        link.url() + nameInUrl(row.name()),
        Collections.min(List.of(link.expiresAt(), row.expiresAt())));
  }

  private ArtifactRow require(Caller caller, String typed) {
    String id = Texts.withoutNul("The artifact's id", typed.strip());
    return find(caller, id)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no artifact \"%s\" in this project. It may have expired."
                    .formatted(Texts.abbreviate(id, 60)),
                "List the artifacts to see their ids, or export the file again."));
  }

  private Download open(ArtifactRow row) throws IOException {
    return new Download(row.name(), row.type(), row.bytes(), row.sha256(), blobs.read(row.blob()));
  }

  /** For wget and curl -O, in characters that no shell or chat program takes for its own. */
  private static String nameInUrl(String name) {
    String plain = name.replaceAll("[^\\w.-]+|\\.$", "_");
    return plain.substring(Math.max(0, plain.length() - MAX_NAME_IN_URL));
  }
}
