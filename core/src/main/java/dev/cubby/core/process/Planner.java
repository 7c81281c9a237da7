package dev.cubby.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.call.Variables;
import dev.cubby.core.guest.Command;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.core.vault.Vault;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.TerminalSize;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides how a requested command runs: its shell, environment, input and limits. */
final class Planner {
  static final Duration KILL_GRACE = Duration.ofMillis(1500);

  private static final Duration EXIT_GRACE = Duration.ofMillis(200);
  private static final int MAX_COMMAND_BYTES = 120_000; // Linux refuses one argument over 128 KiB.
  private static final int MAX_ARGUMENTS = 4096;
  private static final List<String> SHELLS = List.of("/bin/bash", "/usr/bin/bash", "/bin/sh");

  /** Two pipes have no common order. A second shell leaves the command's own text untouched. */
  private static final String MERGING = "exec \"${BASH:-/bin/sh}\" -c \"$1\" 2>&1";

  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  /** Nobody is there to page through output or to answer a prompt. */
  private static final Map<String, String> UNATTENDED =
      Map.of(
          "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
          "LANG", "C.UTF-8",
          "PAGER", "cat",
          "GIT_PAGER", "cat",
          "DEBIAN_FRONTEND", "noninteractive",
          "PYTHONUNBUFFERED", "1");

  private final Settings settings;
  private final Vault vault;
  private final Map<String, String> machineEnv;

  Planner(Context context, Map<String, String> machineEnv) {
    this.settings = context.settings();
    this.vault = context.vault();
    this.machineEnv = machineEnv;
  }

  /** With {@code attached}, a caller holds its input and output, and it has no default timeout. */
  Plan plan(SandboxRow sandbox, ExecRequest request, boolean attached) {
    List<String> words = words(request);
    String cmd = request.cmd();
    boolean background =
        Objects.equals(request.background(), true)
            || request.readyPort() != null
            || request.readyLog() != null;
    boolean keepInput =
        requireNonNullElse(
            request.keepStdinOpen(), attached || (background && request.stdin() == null));
    Duration timeout =
        request.timeoutSec() == null && !background && !attached
            ? settings.get(Settings.EXEC_TIMEOUT)
            : Times.limit("timeoutSec", request.timeoutSec(), Duration.ofSeconds(1));
    Command command =
        new Command(
            cmd == null ? words.subList(0, 1) : SHELLS,
            arguments(request, words),
            env(sandbox, request),
            request.cwd() == null ? sandbox.directory() : sandbox.resolve("cwd", request.cwd()),
            sandbox.user(request.user()),
            request.terminal() == null ? null : check(request.terminal()),
            keepInput || request.stdin() != null,
            timeout,
            KILL_GRACE,
            EXIT_GRACE);
    String text =
        cmd != null
            ? cmd.strip()
            : words.stream().map(Planner::quote).collect(Collectors.joining(" "));
    Mask mask = vault.mask(sandbox.project());
    return new Plan(
        command,
        mask.apply(text),
        background,
        attached,
        mask.applyOrNull(note(request)),
        Objects.equals(request.readOnly(), true),
        request.stdin(),
        !keepInput);
  }

  /** Refuses what no sandbox could run, so that none is woken for it. */
  static void check(ExecRequest request) {
    words(request);
    note(request);
    Variables.check(request.env());
  }

  private static @Nullable String note(ExecRequest request) {
    return Texts.label("note", request.note(), 1000);
  }

  static TerminalSize check(TerminalSize size) {
    if (Math.min(size.rows(), size.columns()) < 1
        || Math.max(size.rows(), size.columns()) > 10_000) {
      throw CubbyException.invalid(
          "A terminal has 1 to 10,000 rows and columns.",
          "Pass a size such as 24 rows and 80 columns.");
    }
    return size;
  }

  /**
   * Each layer beats the one before: Cubby, the machine, the image, the sandbox, its secrets, the
   * call.
   */
  private Map<String, String> env(SandboxRow sandbox, ExecRequest request) {
    Map<String, String> env = new HashMap<>(UNATTENDED);
    // The kernel shows a sandbox all the host's cores; these make nproc and its kin tell the truth.
    String cpus = Long.toString((long) Math.ceil(sandbox.resources().cpus()));
    List.of("OMP_NUM_THREADS", "PYTHON_CPU_COUNT", "GOMAXPROCS")
        .forEach(name -> env.put(name, cpus));
    env.put("CUBBY_SANDBOX_ID", sandbox.id().value());
    env.put("TERM", request.terminal() == null ? "dumb" : "xterm-256color");
    env.putAll(machineEnv);
    env.putAll(sandbox.image().env());
    List<Vault.Held> secrets = vault.heldBy(sandbox.id());
    if (secrets.stream().anyMatch(Vault.Held::isBound)) {
      env.putAll(Mirrors.TRUSTING_OWN_AUTHORITY);
    }
    env.putAll(sandbox.env());
    secrets.forEach(
        secret -> env.put(secret.name(), secret.isBound() ? secret.placeholder() : secret.value()));
    env.putAll(Variables.check(request.env()));
    return env;
  }

  static List<String> words(ExecRequest request) {
    List<String> argv = requireNonNullElse(request.argv(), List.of());
    String cmd = request.cmd();
    List<String> words = cmd == null ? argv : List.of(cmd);
    if (words.isEmpty() || words.getFirst().isBlank() || (cmd != null && !argv.isEmpty())) {
      throw CubbyException.invalid(
          "A command needs either cmd or argv.", "Pass a command line as cmd, such as \"ls -la\".");
    }
    if (words.size() > MAX_ARGUMENTS
        || words.stream()
                .mapToLong(word -> Texts.withoutNul("The command", word).getBytes(UTF_8).length)
                .sum()
            > MAX_COMMAND_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The command is longer than %,d bytes or %,d arguments."
              .formatted(MAX_COMMAND_BYTES, MAX_ARGUMENTS),
          "Write it to a file and run that, or pass the data as stdin.");
    }
    return words;
  }

  private static List<String> arguments(ExecRequest request, List<String> words) {
    boolean merged = Objects.equals(request.mergeOutput(), true);
    String cmd = request.cmd();
    if (cmd != null) {
      return merged ? List.of("-c", MERGING, "sh", cmd) : List.of("-c", cmd);
    }
    if (merged) {
      throw CubbyException.invalid(
          "mergeOutput needs a shell, and argv runs with none.", "Pass the command as cmd.");
    }
    return words.subList(1, words.size());
  }

  private static String quote(String word) {
    return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
