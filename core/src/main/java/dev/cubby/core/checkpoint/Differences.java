package dev.cubby.core.checkpoint;

import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.text.Mask;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.FileChanges;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares snapshots, and words the result for callers. Null stands for the empty disk. */
final class Differences {
  private final Machine machine;
  private final SnapshotKeeper keeper;

  Differences(Machine machine, SnapshotKeeper keeper) {
    this.machine = machine;
    this.keeper = keeper;
  }

  Changes between(
      @Nullable SnapshotId from, @Nullable SnapshotId to, int maxPaths, int maxTextBytes) {
    Stream.of(from, to).filter(Objects::nonNull).forEach(keeper::awaitReady);
    if (to != null) {
      return machine.contents().changes(from, to, maxPaths, maxTextBytes);
    }
    if (from == null) {
      return new Changes(List.of(), 0, 0, 0, 0, false);
    }
    Changes forward = machine.contents().changes(null, from, maxPaths, maxTextBytes);
    return new Changes(
        forward.listed().stream().map(Differences::reversed).toList(),
        /* added= */ forward.deleted(),
        forward.modified(),
        /* deleted= */ forward.added(),
        machine.snapshots().usedBytes(from),
        forward.textLeftOut());
  }

  static Changes masked(Changes changes, Mask mask) {
    return new Changes(
        changes.listed().stream()
            .map(each ->
                new Changes.Change(
                    each.kind(),
                    mask.apply(each.path()),
                    mask.applyOrNull(each.before()),
                    mask.applyOrNull(each.after())))
            .toList(),
        changes.added(),
        changes.modified(),
        changes.deleted(),
        changes.supersededBytes(),
        changes.textLeftOut());
  }

  static FileChanges paths(Changes changes) {
    return new FileChanges(
        paths(changes, Changes.Kind.ADDED),
        paths(changes, Changes.Kind.MODIFIED),
        paths(changes, Changes.Kind.DELETED),
        changes.added() + changes.modified() + changes.deleted());
  }

  /**
   * A file's patch is whole or left out, so that what is there can be applied. Files outside {@code
   * directory} are kept apart, or applying it would put /etc/hosts into someone's project. So are
   * git's own files, which git apply refuses and which can name commands for git to run.
   */
  static Diff diff(Changes changes, String directory, int maxPatchLength) {
    FileChanges paths = paths(changes);
    String prefix = directory.replaceFirst("/*$", "/");
    StringBuilder patch = new StringBuilder();
    StringBuilder outside = new StringBuilder();
    boolean truncated = changes.textLeftOut() || paths.total() > changes.listed().size();
    Predicate<Changes.Change> isWork =
        change ->
            change.path().startsWith(prefix)
                && !(change.path() + "/").toLowerCase(Locale.ROOT).contains("/.git/");
    Comparator<Changes.Change> workFirst = Comparator.comparing(change -> !isWork.test(change));
    for (Changes.Change change : changes.listed().stream().sorted(workFirst).toList()) {
      String before = change.before();
      String after = change.after();
      if (before != null && after != null && !before.equals(after)) {
        boolean inside = isWork.test(change);
        String path = inside ? change.path().substring(prefix.length()) : change.path();
        Optional<String> text =
            UnifiedDiff.of(change.kind(), path, before, after)
                .filter(
                    each -> patch.length() + outside.length() + each.length() <= maxPatchLength);
        text.ifPresent((inside ? patch : outside)::append);
        truncated |= text.isEmpty();
      }
    }
    return new Diff(
        paths.total(),
        paths.added(),
        paths.modified(),
        paths.deleted(),
        patch.toString(),
        outside.isEmpty() ? null : outside.toString(),
        truncated);
  }

  private static List<String> paths(Changes changes, Changes.Kind kind) {
    return changes.listed().stream()
        .filter(change -> change.kind() == kind)
        .map(Changes.Change::path)
        .toList();
  }

  private static Changes.Change reversed(Changes.Change change) {
    Changes.Kind kind =
        switch (change.kind()) {
          case ADDED -> Changes.Kind.DELETED;
          case MODIFIED -> Changes.Kind.MODIFIED;
          case DELETED -> Changes.Kind.ADDED;
        };
    return new Changes.Change(kind, change.path(), change.after(), change.before());
  }
}
