package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks to run one command. Give either {@code cmd} or {@code argv}. */
public record ExecRequest(
    @Doc(
            "A command line for a fresh bash (sh where the image has none), at most 120,000 bytes."
                + " No shell state carries over between calls.")
        @Nullable String cmd,
    @Doc("A program and its arguments, run with no shell, in place of cmd.")
        @Nullable List<String> argv,
    @Doc("Why you run it, in a few words in the person's language, for the timeline.")
        @Nullable String note,
    @Doc("An existing directory to run in; relative to the default, /workspace or the image's own.")
        @Nullable String cwd,
    @Doc("Variables for this command only.") @Nullable Map<String, String> env,
    @Doc(
            value =
                "Text for its standard input, which then ends. Without it, a foreground command"
                    + " sees end of file at once.",
            verbatim = true)
        @Nullable String stdin,
    @Doc(
            "Keep standard input open for later writes. Default: true for a background command with"
                + " no stdin.")
        @Nullable Boolean keepStdinOpen,
    @Doc("The account to run as: a name, uid or uid:gid. Default: the image's, root in slim.")
        @Nullable String user,
    @Doc(
            "Kill the command and all its children after this many seconds; 0 for no limit."
                + " Default: 600, and none in the background.")
        @Nullable Double timeoutSec,
    @Doc(
            "Seconds to wait (default 45). After that the call returns stillRunning and the command"
                + " goes on.")
        @Nullable Double waitSec,
    @Doc("Return at once with a bgId and leave it running: for servers and watchers.")
        @Nullable Boolean background,
    @Doc("Return once this TCP port accepts connections in the sandbox. Implies background.")
        @Nullable Integer readyPort,
    @Doc("Return once the output holds this exact text (not a pattern). Implies background.")
        @Nullable String readyLog,
    @Doc(
            "Return only the last this many bytes of each stream (at most 65,536), in place of its"
                + " head and tail.")
        @Nullable Integer tailBytes,
    @Doc("Marks the step as one that changes nothing. It is not enforced.")
        @Nullable Boolean readOnly,
    @Doc("Send cmd's stderr to its stdout, which keeps the order in which both were written.")
        @Nullable Boolean mergeOutput,
    @Doc("Run in a terminal of this size; all output then comes as stdout.")
        @Nullable TerminalSize terminal) {

  /** Begins a request for a shell line, such as {@code make && ./test}. */
  public static Builder shell(String cmd) {
    return new Builder(cmd, null);
  }

  /** Begins a request for a program and its arguments, which no shell interprets. */
  public static Builder program(List<String> argv) {
    return new Builder(null, List.copyOf(argv));
  }

  /** Sets the fields of {@link ExecRequest} by name. */
  public static final class Builder {
    private final @Nullable String cmd;
    private final @Nullable List<String> argv;
    private @Nullable String note;
    private @Nullable String cwd;
    private final Map<String, String> env = new LinkedHashMap<>();
    private @Nullable String stdin;
    private @Nullable Boolean keepStdinOpen;
    private @Nullable String user;
    private @Nullable Double timeoutSec;
    private @Nullable Double waitSec;
    private @Nullable Boolean background;
    private @Nullable Integer readyPort;
    private @Nullable String readyLog;
    private @Nullable Integer tailBytes;
    private @Nullable Boolean readOnly;
    private @Nullable Boolean mergeOutput;
    private @Nullable TerminalSize terminal;

    private Builder(@Nullable String cmd, @Nullable List<String> argv) {
      this.cmd = cmd;
      this.argv = argv;
    }

    public Builder note(@Nullable String note) {
      this.note = note;
      return this;
    }

    public Builder cwd(@Nullable String cwd) {
      this.cwd = cwd;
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

    public Builder stdin(@Nullable String stdin) {
      this.stdin = stdin;
      return this;
    }

    public Builder keepStdinOpen(boolean keepStdinOpen) {
      this.keepStdinOpen = keepStdinOpen;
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

    public Builder background(boolean background) {
      this.background = background;
      return this;
    }

    public Builder readyPort(@Nullable Integer readyPort) {
      this.readyPort = readyPort;
      return this;
    }

    public Builder readyLog(@Nullable String readyLog) {
      this.readyLog = readyLog;
      return this;
    }

    public Builder tailBytes(@Nullable Integer tailBytes) {
      this.tailBytes = tailBytes;
      return this;
    }

    public Builder readOnly(boolean readOnly) {
      this.readOnly = readOnly;
      return this;
    }

    public Builder mergeOutput(boolean mergeOutput) {
      this.mergeOutput = mergeOutput;
      return this;
    }

    public Builder terminal(@Nullable TerminalSize terminal) {
      this.terminal = terminal;
      return this;
    }

    public ExecRequest build() {
      return new ExecRequest(
          cmd,
          argv,
          note,
          cwd,
          env.isEmpty() ? null : Map.copyOf(env),
          stdin,
          keepStdinOpen,
          user,
          timeoutSec,
          waitSec,
          background,
          readyPort,
          readyLog,
          tailBytes,
          readOnly,
          mergeOutput,
          terminal);
    }
  }
}
