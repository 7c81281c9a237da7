package dev.cubby.worker.disk;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Where a driver's volumes lie. One that is not yet whole lies among the drafts. */
record Shelves(Path root) {
  static Shelves make(Path root) throws IOException {
    Shelves shelves = new Shelves(root);
    for (Path shelf : List.of(shelves.disks(), shelves.snapshots(), shelves.drafts())) {
      Folders.ensure(shelf, 0700);
    }
    return shelves;
  }

  Volume of(DiskId id) {
    return new Volume(disks().resolve(id.value()));
  }

  Volume of(SnapshotId id) {
    return new Volume(snapshots().resolve(id.value()));
  }

  Volume newDraft() {
    return new Volume(drafts().resolve(Ids.randomText(12)));
  }

  Set<DiskId> diskIds() throws IOException {
    return ids(disks(), DiskId.PREFIX, DiskId::new);
  }

  Set<SnapshotId> snapshotIds() throws IOException {
    return ids(snapshots(), SnapshotId.PREFIX, SnapshotId::new);
  }

  List<Volume> allDrafts() throws IOException {
    return Folders.names(drafts()).stream().map(drafts()::resolve).map(Volume::new).toList();
  }

  boolean isEmpty() throws IOException {
    return diskIds().isEmpty() && snapshotIds().isEmpty();
  }

  boolean isDraft(Volume volume) {
    return volume.folder().startsWith(drafts());
  }

  Path drafts() {
    return root.resolve("drafts");
  }

  private Path disks() {
    return root.resolve("disks");
  }

  private Path snapshots() {
    return root.resolve("snapshots");
  }

  private static <T> Set<T> ids(Path shelf, String prefix, Function<String, T> id)
      throws IOException {
    return Folders.names(shelf).stream()
        .filter(name -> Ids.isValid(prefix, name))
        .map(id)
        .collect(toUnmodifiableSet());
  }
}
