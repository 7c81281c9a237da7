package dev.cubby.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileEntry;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files and links of a local folder that travel, and those that do not. */
final class Selection {
  private static final int MAX_FILES = 100_000;

  /** Never worth the time that it takes to list them in a sandbox. */
  static final List<String> HEAVY = List.of("node_modules", "__pycache__", ".venv");

  private static final Set<String> DERIVED =
      Set.of(
          "node_modules",
          "__pycache__",
          ".venv",
          "venv",
          "bower_components",
          "target",
          "build",
          "dist",
          ".next",
          ".nuxt",
          ".svelte-kit",
          ".turbo",
          ".gradle",
          ".tox",
          ".cache",
          ".mypy_cache",
          ".pytest_cache",
          ".terraform");
  private static final Pattern DOTENV =
      Pattern.compile("(?is)(.*/)?\\.env(\\.(?!example$|sample$|template$)[^/]*)?");

  /** Also as file systems that ignore case, trailing dots and invisible characters spell it. */
  private static final Pattern GIT =
      Pattern.compile("(?is)(.*[/\\\\])?(\\.git|git~1)[. ]*([/\\\\:].*)?");

  final Map<String, LocalFile> files = new LinkedHashMap<>();
  final List<String> skipped = new ArrayList<>();
  boolean hasNestedRepositories;
  private final Path root;
  private final Excludes excludes;
  private final boolean everything;
  private final Map<Path, Boolean> realFolders = new HashMap<>();

  Selection(Path root, Excludes excludes, boolean everything) throws IOException {
    this.root = root;
    this.excludes = excludes;
    this.everything = everything;
    Optional<Git> git = everything ? Optional.empty() : Git.of(root);
    if (git.isPresent()) {
      addTracked(git.get(), "");
    } else {
      addContents(root, "");
    }
  }

  static boolean isHeavy(String name) {
    return HEAVY.stream()
        .anyMatch(heavy -> name.contains(heavy) && ("/" + name).contains("/" + heavy + "/"));
  }

  static boolean isInGit(String name) {
    return GIT.matcher(name.replaceAll("\\p{Cf}", "")).matches();
  }

  /**
   * Those of a sandbox's files that a sync from {@code root} would pass over if they were there.
   */
  static Set<String> ignored(Path root, Collection<String> names) throws IOException {
    Set<String> ignored = new HashSet<>();
    Map<Git, List<String>> asked = new HashMap<>();
    Optional<Git> outermost = Git.of(root);
    for (String name : names) {
      Optional<Git> git = outermost;
      boolean derived = false;
      Path folder = root;
      for (String part :
          List.of(name.split("/", -1)).reversed().stream().skip(1).toList().reversed()) {
        derived |= DERIVED.contains(part);
        folder = folder.resolve(part);
        if (Files.isSymbolicLink(folder)) {
          git = Optional.empty();
          break;
        }
        git = Files.exists(folder.resolve(".git")) ? Optional.of(new Git(folder)) : git;
      }
      if (git.isPresent()) {
        asked
            .computeIfAbsent(git.get(), _ -> new ArrayList<>())
            .add(LocalFile.nameOf(git.get().folder(), root.resolve(name)));
      }
      if ((git.isEmpty() && derived) || DOTENV.matcher(name).matches()) {
        ignored.add(name);
      }
    }
    for (Map.Entry<Git, List<String>> each : asked.entrySet()) {
      each.getKey()
          .ignored(each.getValue())
          .forEach(
              name -> ignored.add(LocalFile.nameOf(root, each.getKey().folder().resolve(name))));
    }
    return ignored;
  }

  private void addTracked(Git git, String prefix) throws IOException {
    FutureTask<List<String>> ignored = new FutureTask<>(git::ignored);
    Thread.startVirtualThread(ignored);
    for (String line : git.files()) {
      String name = prefix + line.substring(2, line.length() - (line.endsWith("/") ? 1 : 0));
      boolean tracked = line.charAt(0) != '?';
      if (!excludes.covers(name) && isRealFolder(root.resolve(name).getParent())) {
        add(name, tracked, true);
      }
    }
    try {
      ignored.get().forEach(name -> skipped.add(prefix + name + ": ignored by git"));
    } catch (InterruptedException | ExecutionException e) {
      throw new IOException("git did not list the ignored files", e);
    }
  }

  /** Git goes on listing the files of a folder that has become a link. */
  private boolean isRealFolder(@Nullable Path folder) {
    if (folder == null || folder.equals(root)) {
      return true;
    }
    Boolean real = realFolders.get(folder);
    if (real == null) {
      real = isRealFolder(folder.getParent()) && Files.isDirectory(folder, NOFOLLOW_LINKS);
      realFolders.put(folder, real);
    }
    return real;
  }

  private void addContents(Path folder, String prefix) throws IOException {
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        String last = String.valueOf(child.getFileName());
        if (last.equals(".git") || excludes.covers(prefix + last)) {
          continue;
        }
        if (!everything && DERIVED.contains(last) && Files.isDirectory(child)) {
          skipped.add(prefix + last + "/: a dependency or build folder");
        } else {
          add(prefix + last, everything, false);
        }
      }
    }
  }

  /**
   * @param wanted whether someone has chosen it, even if it may hold secrets
   * @param listed whether git has listed it, and so lists the files in it, unless it is a
   *     repository
   */
  private void add(String name, boolean wanted, boolean listed) throws IOException {
    LocalFile file = LocalFile.at(root.resolve(name)).orElse(null);
    if (file == null) {
      if (name.contains("\uFFFD")) {
        skipped.add(name + ": its name is not UTF-8");
      }
    } else if (file.type() == FileEntry.Type.DIRECTORY) {
      if (!everything && Files.exists(file.path().resolve(".git"))) {
        hasNestedRepositories = true;
        addTracked(new Git(file.path()), name + "/");
      } else if (!listed) {
        addContents(file.path(), name + "/");
      }
    } else if (file.type() == FileEntry.Type.OTHER) {
      skipped.add(name + ": a device, pipe or socket");
    } else if (!wanted && DOTENV.matcher(name).matches()) {
      skipped.add(name + ": may hold secrets");
    } else if (files.put(name, file) == null && files.size() > MAX_FILES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "%s has more than %,d files to send.".formatted(root, MAX_FILES),
          "Choose a smaller folder, or exclude some.");
    }
  }
}
