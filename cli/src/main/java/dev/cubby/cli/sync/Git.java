package dev.cubby.cli.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Asks this computer's git about one folder. Names are relative to it. */
record Git(Path folder) {
  /** Empty if no repository keeps track of the folder. One that is yet to be gets its top's. */
  static Optional<Git> of(Path folder) throws IOException {
    for (Path above = folder; above != null; above = above.getParent()) {
      if (Files.exists(above.resolve(".git"), NOFOLLOW_LINKS)) {
        // A folder that its repository ignores, such as dist, was named for its own sake.
        boolean ignored =
            !above.equals(folder)
                && !new Git(above)
                    .ignored(List.of(LocalFile.nameOf(above, folder) + "/"))
                    .isEmpty();
        return ignored
            ? Optional.empty()
            : Optional.of(new Git(Files.isDirectory(folder) ? folder : above));
      }
    }
    return Optional.empty();
  }

  /**
   * Tracked and unignored files, each after a letter and a space; the letter of an untracked one is
   * ?.
   */
  List<String> files() throws IOException {
    return run(List.of(), "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard");
  }

  /** A wholly ignored folder stands for its contents, and ends in a slash. */
  List<String> ignored() throws IOException {
    return run(
        List.of(), "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory");
  }

  /**
   * Those of the names that it would ignore, whether they exist or not. None may lie below a link.
   */
  List<String> ignored(Collection<String> names) throws IOException {
    if (names.isEmpty()) {
      return List.of();
    }
    // Without ./ a name that begins with a colon would be read as a pathspec's magic, and without
    // --no-index one in a submodule that is not checked out would be fatal.
    List<String> matching =
        run(
            names.stream().map("./"::concat).toList(),
            "check-ignore",
            "--no-index",
            "-z",
            "--stdin");
    Set<String> tracked =
        Set.copyOf(matching.isEmpty() ? List.of() : run(List.of(), "ls-files", "-z"));
    return matching.stream()
        .map(name -> name.substring(2))
        .filter(name -> !tracked.contains(name))
        .toList();
  }

  private List<String> run(List<String> input, String... arguments) throws IOException {
    // Files in the folder must not choose a program for git to run.
    ProcessBuilder command =
        new ProcessBuilder(
            "git",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "safe.bareRepository=explicit",
            "-C",
            folder.toString());
    command.command().addAll(List.of(arguments));
    command.environment().keySet().removeAll(List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    Process git;
    try {
      git = command.start();
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          folder + " is in a git repository, and git cannot be run to say what it ignores.",
          "Install git, or put it on the PATH.",
          e);
    }
    Thread.startVirtualThread(() -> feed(git, input));
    FutureTask<byte[]> complaint = new FutureTask<>(git.getErrorStream()::readAllBytes);
    Thread.startVirtualThread(complaint);
    try (InputStream output = git.getInputStream()) {
      String names = new String(output.readAllBytes(), UTF_8);
      if (git.waitFor() > 1) { // With 1, check-ignore says that it found none.
        throw CubbyException.invalid(
            "git failed in %s: %s"
                .formatted(
                    folder, Texts.abbreviate(new String(complaint.get(), UTF_8).strip(), 500)),
            "Correct that, then try again.");
      }
      return names.isEmpty() ? List.of() : List.of(names.split("\0"));
    } catch (InterruptedException | ExecutionException e) {
      git.destroy();
      throw new IOException("git was interrupted", e);
    }
  }

  private static void feed(Process git, List<String> names) {
    try (Writer input = git.outputWriter(UTF_8)) {
      for (String name : names) {
        input.append(name).append('\0');
      }
    } catch (IOException _) {
      // It has ended, and its exit code says why.
    }
  }
}
