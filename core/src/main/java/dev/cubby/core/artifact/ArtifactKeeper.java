package dev.cubby.core.artifact;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.UsageTotals;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.commons.io.output.ProxyOutputStream;

/** Puts content into artifacts within the limits, and removes what has expired or was left. */
final class ArtifactKeeper {
  private static final int MAX_PER_PROJECT = 100_000;

  private final Context context;
  private final Store store;
  private final Settings settings;
  private final Blobs blobs;

  ArtifactKeeper(Context context, Blobs blobs) {
    this.context = context;
    this.store = context.store();
    this.settings = context.settings();
    this.blobs = blobs;
  }

  /**
   * Stores content as a new version of its path, or renews the version that has it already.
   *
   * @param leastBytes what the content is known to take, for a refusal before any is read
   */
  ArtifactRow keep(NewArtifact artifact, long leastBytes, Blobs.Content content)
      throws IOException {
    LongConsumer limit = limit(artifact);
    limit.accept(leastBytes);
    BlobId blob = BlobId.random();
    store.change(db -> LooseBlobs.beginWriting(db, blob, context.holder()));
    ArtifactRow kept = null;
    try {
      Blobs.Stored stored = blobs.write(blob, out -> content.writeTo(counted(out, limit)));
      String type = artifact.type() != null ? artifact.type() : guessType(artifact, blob);
      kept = store.write(db -> record(db, artifact, type, blob, stored));
      return kept;
    } finally {
      if (kept == null || !kept.blob().equals(blob)) {
        store.settle(db -> LooseBlobs.giveUp(db, blob));
        remove(blob);
      }
    }
  }

  void delete(ArtifactRow artifact) {
    store.change(db -> {
      ArtifactTable.delete(db, artifact.id());
      LooseBlobs.giveUp(db, artifact.blob());
    });
    remove(artifact.blob());
  }

  void collect() {
    boolean more = true;
    while (more) {
      more =
          store.write(db -> {
            List<BlobId> expired = ArtifactTable.deleteExpired(db, context.now());
            expired.forEach(blob -> LooseBlobs.giveUp(db, blob));
            return !expired.isEmpty();
          });
      store.read(LooseBlobs::givenUp).forEach(this::remove);
    }
  }

  private ArtifactRow record(
      Sql db, NewArtifact artifact, String type, BlobId blob, Blobs.Stored stored) {
    ProjectId project = artifact.sandbox().project();
    ProjectTable.lock(db, project);
    Instant now = context.now();
    Instant expiresAt = now.plus(settings.get(Settings.ARTIFACT_KEEP));
    Optional<ArtifactRow> same = ArtifactTable.renew(db, artifact, stored.sha256(), now, expiresAt);
    if (same.isPresent()) {
      return same.get();
    }
    Artifacts.Usage usage = ArtifactTable.usage(db, project, now);
    if (usage.count() >= MAX_PER_PROJECT || stored.bytes() > room(usage)) {
      throw projectIsFull(artifact, usage);
    }
    if (!LooseBlobs.adopt(db, blob)) {
      throw new CubbyException(Exports.CUT_SHORT);
    }
    UsageTotals.addArtifact(db, artifact.sandbox().id(), stored.bytes());
    return ArtifactTable.add(db, artifact, type, blob, stored, now, expiresAt);
  }

  /** Refuses a size. A full project still takes content that may only renew an earlier version. */
  private LongConsumer limit(NewArtifact artifact) {
    SandboxRow sandbox = artifact.sandbox();
    Artifacts.Usage usage =
        store.read(db -> ArtifactTable.usage(db, sandbox.project(), context.now()));
    long renewable =
        store.read(db -> ArtifactTable.largestVersion(db, sandbox.id(), artifact.path()));
    long most = settings.get(Settings.ARTIFACT_BYTES);
    return bytes -> {
      if (bytes > most) {
        throw new CubbyException(
            ErrorCode.TOO_LARGE,
            "%s is over %s, the limit for one artifact."
                .formatted(artifact.path(), Texts.bytes(most)),
            "Export it in parts, or ask the owner to raise artifact.max-size.");
      }
      if (bytes > Math.max(room(usage), renewable)) {
        throw projectIsFull(artifact, usage);
      }
    };
  }

  private long room(Artifacts.Usage usage) {
    return settings.get(Settings.PROJECT_ARTIFACT_BYTES) - usage.bytes();
  }

  private CubbyException projectIsFull(NewArtifact artifact, Artifacts.Usage usage) {
    return new CubbyException(
        ErrorCode.NO_CAPACITY,
        "This project has no room for %s. Its artifacts take %s, of at most %s, and number %,d, of at most %,d."
            .formatted(
                artifact.path(),
                Texts.bytes(usage.bytes()),
                Texts.bytes(settings.get(Settings.PROJECT_ARTIFACT_BYTES)),
                usage.count(),
                MAX_PER_PROJECT),
        "Export less, or have some deleted with cubby artifact rm. The owner can raise"
            + " artifact.max-bytes.");
  }

  private String guessType(NewArtifact artifact, BlobId blob) throws IOException {
    try (InputStream content = blobs.read(blob)) {
      return MediaTypes.guess(artifact.name(), content);
    }
  }

  private void remove(BlobId blob) {
    blobs.delete(blob);
    store.change(db -> LooseBlobs.forget(db, blob));
  }

  private static OutputStream counted(OutputStream out, LongConsumer limit) {
    return new ProxyOutputStream(out) {
      private long count;

      @Override
      protected void beforeWrite(int bytes) {
        count += bytes;
        limit.accept(count);
      }
    };
  }
}
