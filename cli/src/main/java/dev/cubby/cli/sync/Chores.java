package dev.cubby.cli.sync;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.SandboxClient;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * The commands that a sync runs in the sandbox's folder. Each returns its complaint if it fails.
 */
record Chores(SandboxClient sandbox, String folder) {
  private static final int NAMES_AT_ONCE = 5000;

  Optional<String> delete(Collection<String> names) {
    return feed("xargs -0 rm -rf --", "Sync: delete what is gone locally", names.stream());
  }

  /**
   * With the files in git's index, git diff shows later changes, and nobody's branch gains a
   * commit.
   *
   * @param nested whether some may lie in submodules, whose own entries they must not replace
   */
  Optional<String> stage(List<String> names, boolean nested) {
    List<String> submodules = nested && !names.isEmpty() ? submodules() : List.of();
    return feed(
        "git rev-parse --git-dir >/dev/null 2>&1 || git init -q && git update-index --add --remove"
            + " --replace -z --stdin",
        "Sync: mark the files, for git diff",
        names.stream().filter(name -> submodules.stream().noneMatch(name::startsWith)));
  }

  private List<String> submodules() {
    return sandbox
        .exec(
            command(
                    "git -c core.quotePath=false ls-files --stage | grep ^160000 | cut -f2-",
                    "Sync: look for submodules")
                .build())
        .stdout()
        .lines()
        .map(name -> name + "/")
        .toList();
  }

  private Optional<String> feed(String cmd, String note, Stream<String> names) {
    for (List<String> some : names.gather(Gatherers.windowFixed(NAMES_AT_ONCE)).toList()) {
      ExecResult result =
          sandbox.exec(command(cmd, note).stdin(String.join("\0", some) + "\0").build());
      if (!Objects.equals(result.exitCode(), 0)) {
        return Optional.of(Texts.abbreviate(result.stderr().strip(), 300));
      }
    }
    return Optional.empty();
  }

  private ExecRequest.Builder command(String cmd, String note) {
    return ExecRequest.shell(cmd).cwd(folder).note(note).waitUpTo(Duration.ofMinutes(5));
  }
}
