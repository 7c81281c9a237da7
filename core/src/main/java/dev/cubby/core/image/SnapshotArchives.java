package dev.cubby.core.image;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.oci.Archive;
import dev.cubby.core.oci.ArchiveWriter;
import dev.cubby.core.oci.OciImage;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.oci.Spool;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.core.snapshot.NewSnapshot;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.text.Names;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Moves snapshots between installations, each as an OCI image: its image, then its own layer. */
public final class SnapshotArchives {
  private static final String REPOSITORY = "cubby-snapshot";

  private final Context context;
  private final Machine machine;
  private final ImageHost host;
  private final SnapshotKeeper keeper;
  private final NamedSnapshots snapshots;
  private final Library library;

  /**
   * A snapshot that is ready to be written.
   *
   * @param leftOut a sentence for each kind of thing that an archive cannot hold
   */
  public record Export(List<String> leftOut, Content archive) {}

  /** Writes an archive, and leaves the stream open. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  public SnapshotArchives(Context context, Machine machine, ImageHost host, SnapshotKeeper keeper) {
    this.context = context;
    this.machine = machine;
    this.host = host;
    this.keeper = keeper;
    this.snapshots = new NamedSnapshots(context);
    this.library = new Library(context, machine.images());
  }

  /** Reads all of a snapshot or checkpoint once, to measure it. */
  public Export export(Caller caller, String reference) throws IOException {
    caller.require(Scope.WRITE);
    SnapshotRow snapshot = keeper.awaitReady(snapshots.find(caller, reference).id());
    Image image = snapshot.image();
    ArchiveWriter writer = new ArchiveWriter();
    List<String> leftOut = new ArrayList<>();
    leftOut.addAll(writer.add(tar -> machine.images().pack(image.digest(), tar)));
    leftOut.addAll(writer.add(tar -> machine.contents().exportLayer(snapshot.id(), tar)));
    StoredImage stored =
        library
            .held(caller.project(), List.of(image.digest()))
            .orElseThrow(() -> SnapshotTable.gone(snapshot.id()));
    Provenance provenance = Provenance.of(image.name(), stored);
    return new Export(
        List.copyOf(leftOut), out -> writer.write(tag(snapshot), image, provenance.labels(), out));
  }

  /** Makes a named snapshot from what {@link #export} wrote, here or elsewhere. */
  public Snapshot importAs(Caller caller, String typed, InputStream archive, long announcedBytes)
      throws IOException {
    caller.require(Scope.WRITE);
    ProjectId project = caller.project();
    String name = Names.check("name", typed);
    if (name == null) {
      throw CubbyException.invalid("An imported snapshot needs a name.", "Give it one.");
    }
    context.store().change(db -> snapshots.requireRoom(db, project, name));
    Settings settings = context.settings();
    long diskBytes = settings.get(Settings.DISK);
    try (Spool spool = host.spool(settings, settings.get(Settings.IMAGE_BYTES) + diskBytes)) {
      spool.requireRoom(announcedBytes);
      List<Archive.Item> items = Archive.read(archive, spool);
      if (items.size() > 1) {
        throw Provenance.notASnapshot();
      }
      OciImage exported = items.getFirst().open();
      Provenance provenance = Provenance.read(exported);
      try (InputStream layer = exported.openPlain(1)) {
        Image image = base(project, exported.base(), provenance);
        SnapshotId id =
            record(new NewSnapshot(project, SnapshotRow.Kind.SAVED, name, image, null), name);
        keeper.make(
            id,
            _ -> {
              machine.contents().importLayer(id, image.digest(), diskBytes, layer);
              return true;
            });
        return snapshots.describe(caller, id.value());
      }
    }
  }

  private Image base(ProjectId project, OciImage base, Provenance provenance) throws IOException {
    Blueprint blueprint = base.blueprint(provenance.digests());
    Optional<StoredImage> held = library.held(project, provenance.digests());
    StoredImage stored =
        held.isPresent() ? held.get() : library.add(project, blueprint, base::openLayers);
    return new Image(
        provenance.imageName(),
        stored.digest(),
        blueprint.env(),
        blueprint.user(),
        blueprint.directory());
  }

  private SnapshotId record(NewSnapshot snapshot, String name) {
    return context
        .store()
        .write(db -> {
          snapshots.requireRoom(db, snapshot.project(), name);
          return SnapshotTable.insert(db, snapshot, context.holder(), context.now()).id();
        });
  }

  /** What other tools call the image. */
  private static Reference tag(SnapshotRow snapshot) {
    return Optional.ofNullable(snapshot.name())
        .filter(name -> name.matches("[\\w.-]+"))
        .flatMap(name -> Reference.parse(REPOSITORY + ":" + name))
        .orElseGet(() -> Reference.of(REPOSITORY + ":" + snapshot.id()));
  }
}
