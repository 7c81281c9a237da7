package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks to run a build, or to restore what the same build made before. */
public record BuildRequest(
    @Doc("A command line for a fresh bash (sh where the image has none), run in dir.") String cmd,
    @Doc(
            "The folder whose files are the inputs: at most 500,000 files and 2 GiB. Default:"
                + " /workspace, or the image's own directory.")
        @Nullable String dir,
    @Doc(
            "The files and folders that the command makes, as paths below dir, such as dist; no"
                + " patterns. WHATEVER IS THERE IS DELETED FIRST. Without out, only the printed"
                + " output is cached.")
        @Nullable List<String> out,
    @Doc(
            "What is no input, as .gitignore patterns: *.log matches at any depth, docs/api only"
                + " from dir, tmp/ only folders, and ** any folders. .git, node_modules,"
                + " __pycache__ and .venv are always added; !node_modules takes one back.")
        @Nullable List<String> exclude,
    @Doc("Variables for this command only.") @Nullable Map<String, String> env,
    @Doc("Why you run it, in a few words in the person's language, for the timeline.")
        @Nullable String note,
    @Doc("The account to run as: a name, uid or uid:gid. Default: the image's, root in slim.")
        @Nullable String user,
    @Doc("Kill the command after this many seconds; 0 for no limit. Default: 600.")
        @Nullable Double timeoutSec,
    @Doc(
            "Seconds to wait (default 45). After that the call returns stillRunning and the build"
                + " goes on.")
        @Nullable Double waitSec) {

  /** Begins a request for a shell line, such as {@code npm run build}. */
  public static Builder shell(String cmd) {
    return new Builder(cmd);
  }

  /** Sets the fields of {@link BuildRequest} by name. */
  public static final class Builder {
    private final String cmd;
    private @Nullable String dir;
    private final List<String> out = new ArrayList<>();
    private final List<String> exclude = new ArrayList<>();
    private final Map<String, String> env = new LinkedHashMap<>();
    private @Nullable String note;
    private @Nullable String user;
    private @Nullable Double timeoutSec;
    private @Nullable Double waitSec;

    private Builder(String cmd) {
      this.cmd = cmd;
    }

    public Builder dir(@Nullable String dir) {
      this.dir = dir;
      return this;
    }

    public Builder out(String... paths) {
      out.addAll(List.of(paths));
      return this;
    }

    public Builder exclude(String... patterns) {
      exclude.addAll(List.of(patterns));
      return this;
    }

    public Builder env(String name, String value) {
      env.put(name, value);
      return this;
    }

    public Builder env(Map<String, String> variables) {
      env.putAll(variables);
      return this;
    }

    public Builder note(@Nullable String note) {
      this.note = note;
      return this;
    }

    public Builder user(@Nullable String user) {
      this.user = user;
      return this;
    }

    public Builder timeout(@Nullable Duration timeout) {
      this.timeoutSec = timeout == null ? null : Durations.seconds(timeout);
      return this;
    }

    public Builder waitUpTo(@Nullable Duration wait) {
      this.waitSec = wait == null ? null : Durations.seconds(wait);
      return this;
    }

    public BuildRequest build() {
      return new BuildRequest(
          cmd,
          dir,
          out.isEmpty() ? null : List.copyOf(out),
          exclude.isEmpty() ? null : List.copyOf(exclude),
          env.isEmpty() ? null : Map.copyOf(env),
          note,
          user,
          timeoutSec,
          waitSec);
    }
  }
}
