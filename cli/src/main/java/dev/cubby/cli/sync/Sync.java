package dev.cubby.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.TypedPaths;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SurveyRequest;
import dev.cubby.sdk.TreeEntry;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.sdk.internal.LocalCalls.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Makes a sandbox's folder match a local one. */
public final class Sync {
  private static final double DEFAULT_MAX_MB = 100;

  private final SandboxClient sandbox;
  private final Path root;
  private final boolean prunes;
  private final boolean everything;
  private final Selection local;
  private final Remote remote;
  private final Baseline baseline;
  private final Map<String, LocalFile> outgoing = new LinkedHashMap<>();
  private final List<String> replaced = new ArrayList<>();
  private final Set<String> doomed = new TreeSet<>();
  private final List<String> newlyKnown = new ArrayList<>();
  private final List<String> obstructed = new ArrayList<>();

  private Sync(CubbyClient cubby, LocalCalls.Sync request) throws IOException {
    root = TypedPaths.real(request.localPath()).toRealPath();
    if (!Files.isDirectory(root)) {
      throw CubbyException.invalid(
          root + " is not a folder.",
          "Sync the folder that it is in, or send it with sandbox_files or cubby cp.");
    }
    if (request.maxMB() != null && !(request.maxMB() >= 0)) {
      throw CubbyException.invalid(
          "maxMB is not a number of megabytes.", "Pass 0 or more, or leave it out for 100.");
    }
    prunes = Objects.equals(request.prune(), true);
    everything = Objects.equals(request.includeIgnored(), true);
    sandbox = cubby.sandbox(request.id());
    Excludes excludes = new Excludes(request.exclude());
    Function<Boolean, Remote> survey =
        heavy ->
            new Remote(
                sandbox.files(),
                new SurveyRequest(request.dest(), null, Remote.leftOut(excludes, heavy), null));
    CompletableFuture<Remote> light =
        CompletableFuture.supplyAsync(() -> survey.apply(false), Thread::startVirtualThread);
    CompletableFuture<Baseline> known =
        light.thenApply(surveyed -> new Baseline(surveyed.survey, root));
    local = new Selection(root, excludes, everything);
    try {
      baseline = known.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof CubbyException cause ? cause : e;
    }
    remote =
        local.files.keySet().stream().anyMatch(Selection::isHeavy)
            ? survey.apply(true)
            : light.join();
  }

  public static LocalCalls.Synced run(CubbyClient cubby, LocalCalls.Sync request) {
    try {
      return new Sync(cubby, request).carryOut(request);
    } catch (IOException e) {
      throw LocalFailures.of("sync", e);
    }
  }

  private LocalCalls.Synced carryOut(LocalCalls.Sync request) throws IOException {
    for (Map.Entry<String, LocalFile> each : local.files.entrySet()) {
      compare(each.getKey(), each.getValue());
    }
    if (prunes) {
      prune();
    }
    long bytes = outgoing.values().stream().mapToLong(LocalFile::size).sum();
    requireWithin(requireNonNullElse(request.maxMB(), DEFAULT_MAX_MB), bytes);
    boolean dryRun = Objects.equals(request.dryRun(), true);
    String checkpoint =
        dryRun
                || (replaced.isEmpty()
                    && doomed.stream().allMatch(name -> !isFolder(name) && isOnlyACopy(name)))
            ? null
            : sandbox.save().checkpoint();
    String notice = dryRun ? null : apply();
    return new LocalCalls.Synced(
        remote.survey.path(),
        dryRun,
        Names.of(outgoing.keySet()),
        bytes,
        local.files.size() - outgoing.size() - obstructed.size(),
        Names.of(replaced),
        Names.of(doomed),
        checkpoint,
        Names.of(Stream.concat(local.skipped.stream(), obstructed.stream()).toList()),
        notice);
  }

  private void compare(String name, LocalFile file) throws IOException {
    TreeEntry entry = remote.entries.get(name);
    if (entry == null || entry.type() == FileEntry.Type.DIRECTORY) {
      Optional<String> obstacle = obstacle(name);
      if (obstacle.isPresent() && !prunes && !isOnlyACopy(obstacle.get())) {
        obstructed.add(
            "%s: the sandbox's %s is in the way; prune deletes it".formatted(name, obstacle.get()));
      } else {
        outgoing.put(name, file);
        obstacle.ifPresent(doomed::add);
      }
      return;
    }
    Baseline.Mark mark = baseline.get(name);
    if (mark != null && mark.isStill(entry)) {
      if (mark.looksLike(file)) {
        return;
      }
      if (mark.isStill(file)) {
        baseline.put(
            name,
            Baseline.Mark.of(mark.digest(), file, entry.permissionBits(), entry.modifiedEpochMs()));
      } else {
        outgoing.put(name, file);
      }
    } else if ((file.link() != null || entry.permissionBits() == file.mode())
        && remote.hasContentOf(entry, file)) {
      baseline.put(
          name,
          Baseline.Mark.of(file.digest(), file, entry.permissionBits(), entry.modifiedEpochMs()));
      newlyKnown.add(name);
    } else {
      outgoing.put(name, file);
      if (!remote.isAsMarked(entry, mark)) {
        replaced.add(name);
      }
    }
  }

  /** A folder may have become a file, or the other way round. */
  private Optional<String> obstacle(String name) {
    for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
      TreeEntry above = remote.entries.get(name.substring(0, slash));
      if (above != null && above.type() != FileEntry.Type.DIRECTORY) {
        return Optional.of(above.name());
      }
    }
    return Optional.of(name).filter(remote.entries::containsKey);
  }

  /** A folder may hold what the survey has left out. */
  private boolean isFolder(String name) {
    return requireNonNull(remote.entries.get(name)).type() == FileEntry.Type.DIRECTORY;
  }

  /** Whether the sandbox's file, or all in its folder, is as a sync left it. */
  private boolean isOnlyACopy(String name) {
    TreeEntry entry = requireNonNull(remote.entries.get(name));
    if (entry.type() != FileEntry.Type.DIRECTORY) {
      Baseline.Mark mark = baseline.get(name);
      return mark != null && mark.isStill(entry);
    }
    List<String> files =
        remote.entries.values().stream()
            .filter(each ->
                each.type() != FileEntry.Type.DIRECTORY && each.name().startsWith(name + "/"))
            .map(TreeEntry::name)
            .toList();
    return !files.isEmpty() && files.stream().allMatch(this::isOnlyACopy);
  }

  private void prune() throws IOException {
    Set<String> extra =
        remote.entries.values().stream()
            .filter(entry ->
                entry.type() != FileEntry.Type.DIRECTORY
                    && !local.files.containsKey(entry.name())
                    && Pull.isLocalName(root, entry.name()))
            .map(TreeEntry::name)
            .collect(Collectors.toCollection(HashSet::new));
    extra.removeAll(Selection.ignored(root, extra));
    doomed.addAll(extra);
  }

  private void requireWithin(double maxMB, long bytes) {
    if (!(bytes <= maxMB * 1e6)) {
      String largest =
          outgoing.entrySet().stream()
              .sorted(Comparator.comparingLong(each -> -each.getValue().size()))
              .limit(5)
              .map(each -> "%s (%s)".formatted(each.getKey(), Texts.bytes(each.getValue().size())))
              .collect(Collectors.joining(", "));
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "Nothing was sent: %.1f MB differ, and the limit is %.1f MB. The largest are %s."
              .formatted(bytes / 1e6, maxMB, largest),
          "Exclude some, or raise maxMB, which is --max-size for cubby sync.");
    }
  }

  /** Returns a notice, if there is one. */
  private @Nullable String apply() throws IOException {
    Chores chores = new Chores(sandbox, remote.survey.path());
    chores
        .delete(doomed)
        .ifPresent(failure -> {
          throw new CubbyException(
              ErrorCode.CONFLICT,
              "Files could not be deleted in the sandbox: " + failure,
              "Delete them with a command, then sync again.");
        });
    doomed.forEach(baseline::remove);
    if (!outgoing.isEmpty() || !remote.survey.found()) {
      Instant at = remote.survey.at();
      Parcel.send(sandbox.files(), remote.survey.path(), outgoing, at)
          .forEach((name, digest) -> {
            LocalFile file = requireNonNull(outgoing.get(name));
            baseline.put(name, Baseline.Mark.of(digest, file, file.mode(), at.toEpochMilli()));
          });
    }
    baseline.save();
    return stage(chores)
        .map("The files are there, but git diff will not show what changes: "::concat)
        .orElse(null);
  }

  private Optional<String> stage(Chores chores) throws IOException {
    Path failedBefore = baseline.flag("unstaged");
    List<String> names = new ArrayList<>();
    doomed.stream()
        .filter(name -> !outgoing.containsKey(name) && !isFolderNow(name))
        .forEach(names::add);
    names.addAll(outgoing.keySet());
    names.addAll(Files.exists(failedBefore) ? local.files.keySet() : newlyKnown);
    if (everything) {
      names.removeAll(Selection.ignored(root, names)); // The agent's next commit would take them.
    }
    Optional<String> failure = chores.stage(names, local.hasNestedRepositories || everything);
    if (failure.isPresent()) {
      FileUtils.touch(failedBefore.toFile());
    } else {
      Files.deleteIfExists(failedBefore);
    }
    return failure;
  }

  private boolean isFolderNow(String name) {
    return outgoing.keySet().stream()
        .anyMatch(other -> other.startsWith(name) && other.startsWith("/", name.length()));
  }
}
