package dev.cubby.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.TypedPaths;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.SurveyRequest;
import dev.cubby.sdk.TreeEntry;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.sdk.internal.LocalCalls.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Brings a sandbox's changes to a local folder or file. All that the sandbox says is hostile. */
public final class Pull {
  private static final long MAX_BYTES = 1_000_000_000;

  private final Path root;
  private final Path target;
  private final @Nullable String only;
  private final boolean overwrite;
  private final Remote remote;
  private final Baseline baseline;
  private final List<Landing.Arrival> incoming = new ArrayList<>();
  private final List<String> conflicts = new ArrayList<>();
  private final List<String> keptLocal = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private int unchanged;

  private Pull(CubbyClient cubby, LocalCalls.Pull request, Excludes excludes) throws IOException {
    FileClient files = cubby.sandbox(request.id()).files();
    Path typed = TypedPaths.real(request.localPath());
    String path = request.path();
    if (files.stat(path).type() == FileEntry.Type.DIRECTORY) {
      only = null;
      target = typed;
      root = typed;
    } else {
      only = path.substring(path.lastIndexOf('/') + 1);
      path = path.contains("/") ? path.substring(0, path.lastIndexOf('/') + 1) : ".";
      target =
          Files.isDirectory(typed) || request.localPath().endsWith("/")
              ? typed.resolve(only)
              : typed;
      root = requireNonNull(target.getParent());
    }
    if (Selection.isInGit(target.toString()) || (Files.exists(root) && !Files.isDirectory(root))) {
      throw CubbyException.invalid(
          "A pull cannot write into %s, which is a file or part of .git.".formatted(root),
          "Choose another localPath.");
    }
    overwrite = Objects.equals(request.overwrite(), true);
    remote =
        new Remote(files, new SurveyRequest(path, only, Remote.leftOut(excludes, false), null));
    baseline = new Baseline(remote.survey, root);
  }

  public static LocalCalls.Pulled run(CubbyClient cubby, LocalCalls.Pull request) {
    Excludes excludes = new Excludes(request.exclude());
    try {
      return new Pull(cubby, request, excludes)
          .carryOut(excludes, Objects.equals(request.dryRun(), true));
    } catch (IOException e) {
      throw LocalFailures.of("pull", e);
    }
  }

  /** Whether a sandbox's name means the same here, and stays below {@code root}. */
  static boolean isLocalName(Path root, String name) {
    try {
      Path path = root.resolve(name).normalize();
      return !name.isEmpty()
          && !name.contains("\uFFFD")
          && path.startsWith(root)
          && LocalFile.nameOf(root, path).equals(name);
    } catch (InvalidPathException _) {
      return false;
    }
  }

  /** Whether a link at {@code name} stays below the root, also by way of others that do. */
  static boolean staysInside(String name, String link) {
    long depth = name.chars().filter(letter -> letter == '/').count();
    return link.matches(
        "(\\./)*(\\.\\.(/|$)){0,%d}(?!/)((?!\\.\\.(/|$))[^/\\\\:]*+(/|$))*+".formatted(depth));
  }

  /** With a HEAD, any folder can be a repository, whose config names programs for git to run. */
  private static Optional<String> danger(TreeEntry entry) {
    if (entry.name().matches("(?is)(.*/)?HEAD[. ]*")) {
      return Optional.of("git could take its folder for a repository");
    }
    return entry.link() == null || staysInside(entry.name(), entry.link())
        ? Optional.empty()
        : Optional.of("a link that leads outside");
  }

  private LocalCalls.Pulled carryOut(Excludes excludes, boolean dryRun) throws IOException {
    boolean anew = !Files.exists(target, NOFOLLOW_LINKS);
    for (TreeEntry entry : candidates(excludes)) {
      compare(entry, anew);
    }
    List<String> gone =
        only != null
            ? List.of()
            : baseline.names().stream()
                .filter(name ->
                    !remote.entries.containsKey(name)
                        && !excludes.covers(name)
                        && !Selection.isHeavy(name)
                        && Files.exists(root.resolve(name), NOFOLLOW_LINKS))
                .toList();
    if (!conflicts.isEmpty() && !overwrite && !dryRun) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Nothing was written: %s in the sandbox would replace local work: %s."
              .formatted(
                  Texts.count(conflicts.size(), "file"),
                  String.join(", ", Names.of(conflicts).paths())),
          "Exclude those, or pull to another localPath and merge. overwrite replaces them, and"
              + " keeps a backup.");
    }
    long bytes =
        incoming.stream()
            .mapToLong(each -> Math.clamp(each.entry().size(), 0, MAX_BYTES + 1))
            .sum();
    if (bytes > MAX_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "Nothing was written: over 1 GB has changed.",
          "Exclude some, or use sandbox_get or cubby cp.");
    }
    Path backup = null;
    if (!dryRun) {
      try {
        backup = new Landing(root, remote, baseline).land(incoming);
      } finally {
        baseline.save();
      }
    }
    return new LocalCalls.Pulled(
        target.toString(),
        dryRun,
        Names.of(incoming.stream().map(each -> each.entry().name()).toList()),
        bytes,
        unchanged,
        Names.of(conflicts),
        Names.of(keptLocal),
        Names.of(gone),
        Names.of(skipped),
        backup == null ? null : backup.toString());
  }

  private List<TreeEntry> candidates(Excludes excludes) throws IOException {
    Map<String, TreeEntry> wanted = new LinkedHashMap<>();
    for (TreeEntry entry : remote.entries.values()) {
      String name = entry.name();
      if (entry.type() == FileEntry.Type.DIRECTORY
          || excludes.covers(name)
          || (only != null && !name.equals(only))) {
        continue;
      }
      if (!isLocalName(root, name) || Selection.isInGit(name)) {
        skipped.add(name + ": not a name that a pull writes on this computer");
      } else {
        wanted.put(name, entry);
      }
    }
    // What was named, or has been synced, is wanted whatever the rules say.
    for (String name :
        only != null
            ? Set.<String>of()
            : Selection.ignored(
                root,
                wanted.keySet().stream().filter(name -> baseline.get(name) == null).toList())) {
      wanted.remove(name);
      skipped.add(name + ": ignored");
    }
    return List.copyOf(wanted.values());
  }

  private void compare(TreeEntry entry, boolean anew) throws IOException {
    String name = entry.name();
    Path path = only == null ? root.resolve(name) : target;
    Optional<Path> obstacle = Landing.obstacle(root, path);
    if (obstacle.isPresent()) {
      skipped.add("%s: %s is in the way".formatted(name, LocalFile.nameOf(root, obstacle.get())));
      return;
    }
    LocalFile local = LocalFile.at(path).orElse(null);
    boolean marked = path.equals(root.resolve(name));
    Baseline.Mark mark = anew || !marked ? null : baseline.get(name);
    if (mark != null && mark.isStill(entry) && (local != null || !overwrite)) {
      if (local != null && (mark.looksLike(local) || mark.isStill(local))) {
        unchanged++;
      } else {
        keptLocal.add(name);
      }
      return;
    }
    if (local != null
        && remote.hasContentOf(entry, local)
        && (mark == null || entry.permissionBits() == mark.remoteMode())) {
      unchanged++;
      if (marked) {
        baseline.put(
            name,
            Baseline.Mark.of(
                local.digest(), local, entry.permissionBits(), entry.modifiedEpochMs()));
      }
      return;
    }
    boolean conflict = local == null ? mark != null : mark == null || !mark.isStill(local);
    Optional<String> danger = danger(entry);
    if (conflict && (local != null || !overwrite) && remote.isAsMarked(entry, mark)) {
      keptLocal.add(name);
    } else if (danger.isPresent()) {
      skipped.add(name + ": " + danger.get());
    } else {
      if (conflict) {
        conflicts.add(name);
      }
      if (!conflict || overwrite) {
        incoming.add(new Landing.Arrival(entry, path, local));
      }
    }
  }
}
