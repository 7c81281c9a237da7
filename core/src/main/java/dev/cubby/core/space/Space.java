package dev.cubby.core.space;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.image.ProjectImages;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SpaceReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells callers where disk space goes. */
public final class Space {
  private final Context context;
  private final Store store;
  private final Machine machine;
  private final ProjectImages images;

  public Space(Context context, Machine machine, ProjectImages images) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.images = images;
  }

  /** Measures disks afresh for half of a call's wait, and takes the last figures for the rest. */
  public SpaceReport report(Caller caller) {
    Instant deadline = context.now().plus(context.settings().get(Settings.WAIT).dividedBy(2));
    List<SpaceReport.Use> uses = new ArrayList<>();
    for (SpaceTable.Project project : store.read(SpaceTable::projects)) {
      if (project.id().equals(caller.project()) || caller.may(Scope.OWNER)) {
        uses.addAll(uses(project, deadline));
      }
    }
    uses.add(builtInImages());
    Storage storage = machine.disks().storage();
    return new SpaceReport(
        storage.driver(),
        storage.caveat(),
        storage.hardQuota(),
        storage.hostFreeBytes(),
        context.settings().get(Settings.DISK_RESERVE),
        storage.poolBytes(),
        storage.poolFreeBytes(),
        uses);
  }

  private List<SpaceReport.Use> uses(SpaceTable.Project project, Instant deadline) {
    List<SpaceReport.Item> sandboxes = new ArrayList<>();
    List<SpaceReport.Item> workspaces =
        new ArrayList<>(store.read(db -> SpaceTable.disklessWorkspaces(db, project.id())));
    for (SpaceTable.LiveDisk disk : store.read(db -> SpaceTable.disks(db, project.id()))) {
      long bytes =
          context.now().isBefore(deadline)
              ? machine.disks().usedBytes(disk.id())
              : disk.knownBytes();
      (disk.ofWorkspace() ? workspaces : sandboxes).add(new SpaceReport.Item(disk.owner(), bytes));
    }
    List<SpaceReport.Item> ownImages = images(project);
    return store.read(db ->
        List.of(
            use(project.name(), SpaceReport.Kind.SANDBOXES, sandboxes),
            SpaceTable.checkpoints(db, project),
            SpaceTable.snapshots(db, project),
            use(project.name(), SpaceReport.Kind.WORKSPACES, workspaces),
            use(project.name(), SpaceReport.Kind.IMAGES, ownImages),
            SpaceTable.artifacts(db, project),
            SpaceTable.builds(db, project),
            SpaceTable.logs(db, project)));
  }

  /** Each once, whatever names it has. One that only disks still need goes by its digest. */
  private List<SpaceReport.Item> images(SpaceTable.Project project) {
    Map<ImageDigest, String> names = store.read(db -> SpaceTable.imageNames(db, project.id()));
    return images.usedBytes(project.id()).entrySet().stream()
        .map(image ->
            new SpaceReport.Item(
                names.getOrDefault(image.getKey(), image.getKey().value()), image.getValue()))
        .toList();
  }

  private SpaceReport.Use builtInImages() {
    Map<ImageDigest, Long> sizes =
        machine.images().stored().stream()
            .collect(Collectors.toMap(StoredImage::digest, StoredImage::bytes));
    return use(
        null,
        SpaceReport.Kind.IMAGES,
        machine.images().list().stream()
            .map(
                image -> new SpaceReport.Item(image.name(), sizes.getOrDefault(image.digest(), 0L)))
            .toList());
  }

  private static SpaceReport.Use use(
      @Nullable String project, SpaceReport.Kind kind, List<SpaceReport.Item> items) {
    return new SpaceReport.Use(
        project,
        kind,
        items.size(),
        items.stream().mapToLong(SpaceReport.Item::bytes).sum(),
        items.stream()
            .filter(item -> item.bytes() > 0)
            .sorted(Comparator.comparingLong(SpaceReport.Item::bytes).reversed())
            .limit(SpaceTable.LARGEST)
            .toList());
  }
}
