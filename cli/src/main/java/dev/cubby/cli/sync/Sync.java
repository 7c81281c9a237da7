package dev.cubby.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SurveyRequest;
import dev.cubby.sdk.TreeEntry;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.sdk.internal.LocalCalls.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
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
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a sandbox's folder match a local one. */
public final class Sync {
  private static final double DEFAULT_MAX_MB = 100;
  private static final int NAMES_AT_ONCE = 5000;

  /**
   * With the files in git's index, git diff shows later changes, and nobody's branch gains a
   * commit.
   */
  private static final String STAGE =
      "git rev-parse --git-dir >/dev/null 2>&1 || git init -q && git update-index --add --remove"
          + " --replace -z --stdin";

  private final SandboxClient sandbox;
  private final Path root;
  private final Selection local;
  private final Remote remote;
  private final Baseline baseline;
  private final Map<String, LocalFile> outgoing = new LinkedHashMap<>();
  private final List<String> replaced = new ArrayList<>();
  private final Set<String> doomed = new TreeSet<>();
  private final List<String> newlyKnown = new ArrayList<>();

  private Sync(CubbyClient cubby, LocalCalls.Sync request) throws IOException {
    root = LocalFile.typed(request.localPath()).toRealPath();
    if (!Files.isDirectory(root)) {
      throw CubbyException.invalid(
          root + " is not a folder.",
          "Sync the folder that it is in, or send it with sandbox_files or cubby cp.");
    }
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
    local = new Selection(root, excludes, Objects.equals(request.includeIgnored(), true));
    try {
      baseline = known.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof CubbyException cause ? cause : e;
    }
    remote =
        local.files.keySet().stream()
                .anyMatch(name -> Selection.HEAVY.stream().anyMatch(name::contains))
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
    if (Objects.equals(request.prune(), true)) {
      prune();
    }
    long bytes = outgoing.values().stream().mapToLong(LocalFile::size).sum();
    requireWithin(requireNonNullElse(request.maxMB(), DEFAULT_MAX_MB), bytes);
    boolean dryRun = Objects.equals(request.dryRun(), true);
    String notice = dryRun ? null : apply();
    return new LocalCalls.Synced(
        remote.survey.path(),
        dryRun,
        Names.of(outgoing.keySet()),
        bytes,
        local.files.size() - outgoing.size(),
        Names.of(replaced),
        Names.of(doomed),
        Names.of(local.skipped),
        notice);
  }

  private void compare(String name, LocalFile file) throws IOException {
    TreeEntry entry = remote.entries.get(name);
    if (entry == null || entry.type() == FileEntry.Type.DIRECTORY) {
      outgoing.put(name, file);
      clearTheWay(name);
      return;
    }
    Baseline.Mark mark = baseline.get(name);
    if (mark != null && mark.isStill(entry)) {
      if (mark.looksLike(file)) {
        return;
      }
      if (mark.isStill(file)) {
        baseline.put(name, Baseline.Mark.of(mark.digest(), file, entry.mode(), entry.modifiedMs()));
      } else {
        outgoing.put(name, file);
      }
    } else if ((file.link() != null || entry.mode() == file.mode())
        && remote.hasContentOf(entry, file)) {
      baseline.put(name, Baseline.Mark.of(file.digest(), file, entry.mode(), entry.modifiedMs()));
      newlyKnown.add(name);
    } else {
      outgoing.put(name, file);
      replaced.add(name);
    }
  }

  /** A folder may have become a file, or the other way round. */
  private void clearTheWay(String name) {
    if (remote.entries.containsKey(name)) {
      doomed.add(name);
    }
    for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
      TreeEntry above = remote.entries.get(name.substring(0, slash));
      if (above != null && above.type() != FileEntry.Type.DIRECTORY) {
        doomed.add(above.name());
      }
    }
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
          "Nothing was sent: %.1f MB differ, and maxMB is %s. The largest are %s."
              .formatted(bytes / 1e6, maxMB, largest),
          "Exclude some, or raise maxMB.");
    }
  }

  /** Returns a notice, if there is one. */
  private @Nullable String apply() throws IOException {
    feed("xargs -0 rm -rf --", "Sync: delete what is gone locally", List.copyOf(doomed))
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
    List<String> staged =
        Stream.of(
                doomed.stream()
                    .filter(name -> !outgoing.containsKey(name) && !isFolderNow(name))
                    .toList(),
                outgoing.keySet(),
                newlyKnown)
            .flatMap(Collection::stream)
            .toList();
    return feed(STAGE, "Sync: mark the files, for git diff", staged)
        .map(failure -> "The files are there, but git diff will not show what changes: " + failure)
        .orElse(null);
  }

  private boolean isFolderNow(String name) {
    return outgoing.keySet().stream()
        .anyMatch(other -> other.startsWith(name) && other.startsWith("/", name.length()));
  }

  /** Runs a command in the folder, on names. Returns its complaint if it fails. */
  private Optional<String> feed(String cmd, String note, List<String> names) {
    for (List<String> some : names.stream().gather(Gatherers.windowFixed(NAMES_AT_ONCE)).toList()) {
      ExecResult result =
          sandbox.exec(
              ExecRequest.shell(cmd)
                  .cwd(remote.survey.path())
                  .note(note)
                  .stdin(String.join("\0", some) + "\0")
                  .waitUpTo(Duration.ofMinutes(5))
                  .build());
      if (!Objects.equals(result.exitCode(), 0)) {
        return Optional.of(Texts.abbreviate(result.stderr().strip(), 300));
      }
    }
    return Optional.empty();
  }
}
