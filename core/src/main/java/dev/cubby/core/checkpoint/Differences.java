package dev.cubby.core.checkpoint;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.FileChanges;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares snapshots, and words the result for callers. Null stands for the empty disk. */
final class Differences {
  private static final int CONTEXT_LINES = 3;

  /** The time that a comparison takes can grow with the square of this. */
  private static final int MAX_LINES = 10_000;

  private static final String NO_NEWLINE = "\n\\ No newline at end of file";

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
      return new Changes(List.of(), 0, 0, 0, 0);
    }
    Changes forward = machine.contents().changes(null, from, maxPaths, maxTextBytes);
    return new Changes(
        forward.listed().stream().map(Differences::reversed).toList(),
        /* added= */ forward.deleted(),
        forward.modified(),
        /* deleted= */ forward.added(),
        machine.snapshots().usedBytes(from));
  }

  static FileChanges paths(Changes changes) {
    return new FileChanges(
        paths(changes, Changes.Kind.ADDED),
        paths(changes, Changes.Kind.MODIFIED),
        paths(changes, Changes.Kind.DELETED),
        changes.added() + changes.modified() + changes.deleted());
  }

  /** A file's patch is whole or left out, so that what is there can be applied. */
  static Diff diff(Changes changes, int maxPatchLength) {
    FileChanges paths = paths(changes);
    StringBuilder patch = new StringBuilder();
    boolean truncated = paths.total() > changes.listed().size();
    Comparator<Changes.Change> workFirst =
        Comparator.comparing(change -> !change.path().startsWith("/workspace/"));
    for (Changes.Change change : changes.listed().stream().sorted(workFirst).toList()) {
      String before = change.before();
      String after = change.after();
      if (before != null && after != null && !before.equals(after)) {
        Optional<String> text =
            unified(change, lines(before), lines(after))
                .filter(each -> patch.length() + each.length() <= maxPatchLength);
        text.ifPresent(patch::append);
        truncated |= text.isEmpty();
      }
    }
    return new Diff(
        paths.total(),
        paths.added(),
        paths.modified(),
        paths.deleted(),
        patch.toString(),
        truncated);
  }

  private static Optional<String> unified(
      Changes.Change change, List<String> before, List<String> after) {
    if (before.size() + after.size() > 2 * MAX_LINES) {
      return Optional.empty();
    }
    // A path must not be able to pass for further lines of the patch.
    String path = change.path().replaceAll("\\p{Cc}", "?");
    List<String> lines =
        UnifiedDiffUtils.generateUnifiedDiff(
            change.kind() == Changes.Kind.ADDED ? null : "a" + path,
            change.kind() == Changes.Kind.DELETED ? null : "b" + path,
            before,
            DiffUtils.diff(before, after, new MyersDiffWithLinearSpace<>()),
            CONTEXT_LINES);
    return Optional.of(String.join("\n", lines) + "\n");
  }

  /** Keeps carriage returns, and marks a last line that has no end as patches do. */
  private static List<String> lines(String text) {
    List<String> lines = new ArrayList<>(List.of(text.split("\n", -1)));
    String rest = lines.removeLast();
    if (!rest.isEmpty()) {
      lines.add(rest + NO_NEWLINE);
    }
    return lines;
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
