package dev.cubby.cli.agent;

import dev.cubby.cli.local.Self;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a person does to a session. Each is a change of the journal, which the supervisor then sees.
 */
public record Controls(Session session) {
  private static final int MAX_QUEUED = 100;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Makes nothing unless the keys are there, and the server takes the supervisor. */
  public static Session start(CubbyClient cubby, Setup setup, String prompt)
      throws IOException, InterruptedException {
    setup.requireKeys(System.getenv());
    setup.provider().driver().check(setup);
    String project =
        cubby.inbox().supervise(Liaison.supervision(setup, new Journal(), 0, List.of())).project();
    Session session = Session.create(setup);
    session.change(journal -> journal.project = project);
    Controls controls = new Controls(session);
    controls.send(prompt);
    controls.launch();
    return session;
  }

  /** Does nothing while a supervisor runs. */
  public void recover() throws IOException, InterruptedException {
    if (session.journal().stopped) {
      awaitEnd();
    }
    if (!session.hasSupervisor()) {
      session.setup().requireKeys(System.getenv());
      session.change(journal -> journal.stopped = false);
      launch();
    }
  }

  public void send(String prompt) throws IOException {
    session.change(journal -> {
      if (journal.turns.stream().filter(turn -> turn.state() == Turn.State.QUEUED).count()
          >= MAX_QUEUED) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "%d turns are queued already.".formatted(MAX_QUEUED),
            "See `cubby agent status` for what holds them up.");
      }
      Session.write(session.prompt(journal.add(null)), prompt);
    });
  }

  /** {@code anew} gives up the CLI's conversation, for when it cannot be resumed. */
  public void retry(boolean skip, boolean anew) throws IOException {
    session.change(journal -> {
      Turn turn =
          journal
              .current()
              .filter(each -> each.state().blocks())
              .orElseThrow(() ->
                  new CubbyException(
                      ErrorCode.CONFLICT,
                      "No turn has failed or is uncertain.",
                      "See `cubby agent status`. For a new turn, use `cubby agent send`."));
      journal.nativeId = anew ? null : journal.nativeId;
      journal.put(
          skip ? turn.to(Turn.State.SKIPPED, turn.detail()) : turn.to(Turn.State.QUEUED, null));
    });
  }

  /** If the supervisor has died, a last one ends its turn and tells the server. */
  public void stop() throws IOException, InterruptedException {
    session.change(journal -> journal.stopped = true);
    if (!session.hasSupervisor()) {
      launch();
    }
    awaitEnd();
  }

  private void launch() throws IOException, InterruptedException {
    List<String> arguments =
        new ArrayList<>(List.of("agent", "supervise", "--session", session.folder().toString()));
    arguments.addAll(session.setup().server());
    // The terminal's end must not be its end. macOS has no setsid, and Windows neither.
    List<String> command = new ArrayList<>();
    Stream.of("setsid", "nohup")
        .flatMap(name -> Programs.onPath(name).stream())
        .findFirst()
        .ifPresent(path -> command.add(path.toString()));
    command.addAll(Self.command(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(session.folder().toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(session.log().toFile()));
    Environments.adapt(builder.environment(), session.setup(), session.home());
    Process supervisor = builder.start();
    supervisor.getOutputStream().close();
    if (!holdsSoon(() -> session.journal().pid == supervisor.pid() || !supervisor.isAlive())
        || (!supervisor.isAlive() && supervisor.exitValue() != 0)) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The supervisor did not start.",
          "See %s, then run `cubby agent recover --session %s`."
              .formatted(session.log(), session.folder()));
    }
  }

  private void awaitEnd() throws IOException, InterruptedException {
    if (!holdsSoon(() -> !session.hasSupervisor())) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The supervisor (pid %d) has not ended.".formatted(session.journal().pid),
          "Kill it, and run this again.");
    }
  }

  private interface Condition {
    boolean holds() throws IOException;
  }

  private static boolean holdsSoon(Condition condition) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.holds()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Thread.sleep(50);
    }
    return true;
  }
}
