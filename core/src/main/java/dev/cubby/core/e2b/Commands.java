package dev.cubby.core.e2b;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.process.Follower;
import dev.cubby.core.process.Followers;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.TerminalSize;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commands as E2B's SDKs know them: by their process id or a tag, and only while they run. */
public final class Commands {
  private final Context context;
  private final Followers followers;
  private final Accounts accounts;

  /**
   * What to run.
   *
   * @param cwd null for the default directory
   * @param terminal its size at first, if it has one
   */
  public record Launch(
      String cmd,
      List<String> args,
      Map<String, String> envs,
      @Nullable String cwd,
      @Nullable String tag,
      @Nullable TerminalSize terminal) {}

  /** How to run it. {@code user} is null for the template's. */
  public record Manner(@Nullable String user, boolean stdin, @Nullable Duration timeout) {}

  /** A running command. Secrets are masked in its {@code launch}. */
  public record Listed(ProcessId id, int pid, Launch launch) {}

  Commands(Context context, Followers followers, Accounts accounts) {
    this.context = context;
    this.followers = followers;
    this.accounts = accounts;
  }

  /** Close the result; the command runs on. */
  public Follower start(Access access, Launch launch, Manner manner) {
    Account account = accounts.find(access, manner.user());
    List<String> argv = Stream.concat(Stream.of(launch.cmd()), launch.args().stream()).toList();
    ExecRequest request =
        ExecRequest.program(argv)
            .env(launch.envs())
            .user(account.name())
            .cwd(account.resolve(launch.cwd()))
            .terminal(launch.terminal())
            .keepStdinOpen(manner.stdin() || launch.terminal() != null)
            .timeout(manner.timeout())
            .build();
    boolean shellLine =
        argv.size() == 4 && argv.subList(0, 3).equals(List.of("/bin/bash", "-l", "-c"));
    Follower follower =
        followers.start(
            access.caller(),
            access.sandbox().row().id(),
            request,
            shellLine ? argv.getLast().strip() : String.join(" ", argv));
    try {
      remember(access, follower, launch);
      return follower;
    } catch (RuntimeException e) {
      follower.close();
      throw e;
    }
  }

  public List<Listed> list(Access access) {
    return context
        .store()
        .read(db ->
            db.select(
                    "SELECT c.* FROM e2b_commands c JOIN processes p ON p.id = process_id WHERE"
                        + " e2b_id = ? AND p.status = 'RUNNING' ORDER BY p.ordinal",
                    access.sandbox().id())
                .list(row ->
                    new Listed(
                        new ProcessId(row.text("process_id")),
                        (int) row.number("pid"),
                        row.json("launch", Launch.class))));
  }

  /** Throws {@code NOT_FOUND} unless one with that id, or else that tag, is running. */
  public Listed find(Access access, @Nullable Long pid, @Nullable String tag) {
    return list(access).stream()
        .filter(each ->
            pid != null ? pid == each.pid() : tag != null && tag.equals(each.launch().tag()))
        .findFirst()
        .orElseThrow(() ->
            CubbyException.notFound(
                "No command with the %s is running."
                    .formatted(
                        pid != null
                            ? "pid " + pid
                            : "tag " + Texts.abbreviate(String.valueOf(tag), 60)),
                "List the commands to see those that are."));
  }

  /** Follows its output from now on. Close the result. */
  public Follower join(Access access, Listed command) {
    return followers.join(access.caller(), access.sandbox().row().id(), command.id());
  }

  public void write(Access access, Listed command, byte[] input) {
    if (!followers.write(access.caller(), access.sandbox().row().id(), command.id(), input, false)
        && input.length > 0) {
      var _ = find(access, (long) command.pid(), null);
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The command's stdin is not enabled, or has been closed.",
          "Start it with stdin: true.");
    }
  }

  public void closeInput(Access access, Listed command) {
    var _ =
        followers.write(
            access.caller(), access.sandbox().row().id(), command.id(), new byte[0], true);
  }

  public void resize(Access access, Listed command, TerminalSize size) {
    followers.resize(access.caller(), access.sandbox().row().id(), command.id(), size);
  }

  public void terminate(Access access, Listed command) {
    followers.terminate(access.caller(), access.sandbox().row().id(), command.id());
  }

  public void kill(Access access, Listed command) {
    followers.kill(access.caller(), access.sandbox().row().id(), command.id());
  }

  private void remember(Access access, Follower follower, Launch launch) {
    Mask mask = context.vault().mask(access.caller().project());
    Map<String, String> envs = new LinkedHashMap<>(launch.envs());
    envs.replaceAll((_, value) -> mask.apply(value));
    Launch masked =
        new Launch(
            mask.apply(launch.cmd()),
            launch.args().stream().map(mask::apply).toList(),
            envs,
            launch.cwd(),
            launch.tag() == null ? null : Texts.abbreviate(launch.tag(), 1000),
            launch.terminal());
    context
        .store()
        .change(db -> {
          db.execute(
              "DELETE FROM e2b_commands WHERE e2b_id = ? AND EXISTS (SELECT 1 FROM processes p"
                  + " WHERE p.id = process_id AND p.status <> 'RUNNING')",
              access.sandbox().id());
          db.execute(
              "INSERT INTO e2b_commands VALUES (?, ?, ?, ?)",
              follower.id(),
              access.sandbox().id(),
              follower.pid(),
              E2bTable.json(masked));
        });
  }
}
