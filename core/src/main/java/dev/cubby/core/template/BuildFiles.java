package dev.cubby.core.template;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.link.Links;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** The archives that {@code COPY} steps take, each under the hash that its sender gives it. */
public final class BuildFiles {
  private static final Pattern HASH = Pattern.compile("\\w{1,128}");
  private static final int MAX_PER_PROJECT = 5000;
  private static final int PIECE_BYTES = 4 << 20;
  private static final Duration UNUSED = Duration.ofDays(1);

  private final Context context;
  private final Store store;
  private final Blobs blobs;
  private final Links links;

  /** Where to PUT an archive, and whether there is no need to. */
  public record Offer(boolean present, String url) {}

  private enum State {
    OFFERED,
    ARRIVING,
    WHOLE,
    UNWANTED
  }

  public BuildFiles(Context context, Blobs blobs, Links links) {
    this.context = context;
    this.store = context.store();
    this.blobs = blobs;
    this.links = links;
  }

  public Offer offer(Caller caller, String template, String hash) {
    caller.require(Scope.WRITE);
    if (!HASH.matcher(hash).matches()) {
      throw CubbyException.invalid(
          "That is no hash of files.", "Pass up to 128 letters and digits.");
    }
    return store.write(db -> {
      var _ = Templates.require(db, caller, template);
      TemplateTable.lock(db, caller.project());
      BlobId blob =
          use(db, caller.project(), hash, State.OFFERED)
              .orElseGet(() -> add(db, caller.project(), hash));
      return new Offer(
          use(db, caller.project(), hash, State.WHOLE).isPresent(),
          links.sign(caller, Links.Purpose.TEMPLATE, blob.value()).url());
    });
  }

  /** Takes an archive in place of any with its hash. An {@link IOException} is the sender's. */
  public void receive(String token, InputStream archive) throws IOException {
    Links.Grant grant = links.check(Links.Purpose.TEMPLATE, token);
    ProjectId project = grant.maker().project();
    String hash =
        store
            .read(db ->
                db.select("SELECT hash FROM template_files WHERE blob_id = ?", grant.subject())
                    .first(Row::asText))
            .orElseThrow(BuildFiles::missing);
    BlobId blob = store.write(db -> move(db, add(db, project, hash), State.ARRIVING));
    State outcome = State.UNWANTED;
    try {
      blobs.write(
          blob,
          out -> {
            byte[] buffer = new byte[64 << 10];
            long piece;
            do {
              piece = IOUtils.copyLarge(archive, out, 0, PIECE_BYTES, buffer);
              charge(project, blob, piece);
            } while (piece == PIECE_BYTES);
          });
      store.change(db -> {
        TemplateTable.lock(db, project);
        use(db, project, hash, State.WHOLE).ifPresent(old -> move(db, old, State.UNWANTED));
        move(db, blob, State.WHOLE);
      });
      outcome = State.WHOLE;
    } finally {
      if (outcome == State.UNWANTED) {
        store.settle(db -> move(db, blob, State.UNWANTED));
      }
    }
  }

  /** The caller closes it. */
  InputStream open(ProjectId project, String hash) throws IOException {
    return blobs.read(
        store.write(db -> use(db, project, hash, State.WHOLE)).orElseThrow(BuildFiles::missing));
  }

  void collect() {
    for (BlobId blob :
        store.write(db ->
            db.select(
                    "UPDATE template_files SET state = 'UNWANTED' WHERE state = 'UNWANTED' OR"
                        + " used_at < ? RETURNING blob_id",
                    context.now().minus(UNUSED))
                .list(row -> new BlobId(row.asText())))) {
      blobs.delete(blob);
      store.change(db -> db.execute("DELETE FROM template_files WHERE blob_id = ?", blob));
    }
  }

  private BlobId add(Sql db, ProjectId project, String hash) {
    if (db.select("SELECT COUNT(*) FROM template_files WHERE project_id = ?", project)
            .one(Row::asInteger)
        >= MAX_PER_PROJECT) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project has its limit of %,d uploads for templates and links to make them."
              .formatted(MAX_PER_PROJECT),
          "Wait: each goes a day after its last use.");
    }
    BlobId blob = BlobId.random();
    db.execute(
        "INSERT INTO template_files VALUES (?, ?, ?, ?, 0, ?)",
        blob,
        project,
        hash,
        State.OFFERED,
        context.now());
    return blob;
  }

  private Optional<BlobId> use(Sql db, ProjectId project, String hash, State state) {
    return db.select(
            "UPDATE template_files SET used_at = ? WHERE project_id = ? AND hash = ? AND state = ?"
                + " RETURNING blob_id",
            context.now(),
            project,
            hash,
            state)
        .first(row -> new BlobId(row.asText()));
  }

  private static BlobId move(Sql db, BlobId blob, State state) {
    db.execute("UPDATE template_files SET state = ? WHERE blob_id = ?", state, blob);
    return blob;
  }

  /** Counts an archive as it arrives, so that uploads at the same time share the limit. */
  private void charge(ProjectId project, BlobId blob, long bytes) {
    store.change(db -> {
      TemplateTable.lock(db, project);
      db.execute("UPDATE template_files SET bytes = bytes + ? WHERE blob_id = ?", bytes, blob);
      long used =
          db.select(
                  "SELECT COALESCE(SUM(bytes), 0) FROM template_files WHERE project_id = ? AND"
                      + " state <> 'UNWANTED'",
                  project)
              .one(Row::asNumber);
      if (used > context.settings().get(Settings.TEMPLATE_FILES)) {
        throw full();
      }
    });
  }

  private CubbyException full() {
    return new CubbyException(
        ErrorCode.TOO_LARGE,
        "This project's uploads for templates would be over template.max-upload-bytes, %s."
            .formatted(Texts.bytes(context.settings().get(Settings.TEMPLATE_FILES))),
        "Copy less, or wait: each goes a day after its last use.");
  }

  private static CubbyException missing() {
    return CubbyException.notFound(
        "The files to copy were not uploaded, or are gone.", "Build the template again.");
  }
}
