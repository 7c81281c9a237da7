package dev.cubby.cli.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.cli.local.Self;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the CLI. Its output goes to files, so that it outlives a supervisor, and the next can read
 * on.
 */
record Attempts(Session session) {
  private static final int MAX_COMPLAINT = 1000;
  private static final String SHELL = "/bin/sh";

  /**
   * A shell becomes the CLI, with the whole prompt as its input, only once the journal names its
   * process. If the supervisor dies before that, the shell just ends. On Windows the CLI waits for
   * the prompt itself, and with none it begins no turn.
   */
  void begin(Turn turn, int attempt, @Nullable String nativeId) throws IOException {
    Setup setup = session.setup();
    Path prompt = session.prompt(turn);
    if (turn.reportId() != null) {
      Session.write(
          prompt,
          "Your review in Cubby has been answered. Call sandbox_report with reportId %s now, and act on it."
              .formatted(turn.reportId()));
    }
    boolean gated = new File(SHELL).canExecute();
    byte[] signal = gated ? new byte[] {'\n'} : Files.readAllBytes(prompt);
    ProcessBuilder command =
        (gated
                ? new ProcessBuilder(
                    SHELL,
                    "-c",
                    "p=$1; shift; read -r _ && exec \"$@\" <\"$p\"",
                    "sh",
                    prompt.toString(),
                    setup.cli())
                : new ProcessBuilder(setup.cli()))
            .directory(new File(setup.cwd()))
            .redirectOutput(fresh(session.output(attempt)))
            .redirectError(fresh(session.errors(attempt)));
    command
        .command()
        .addAll(
            setup
                .provider()
                .driver()
                .prepare(
                    new Driver.Launch(
                        setup,
                        session.home(),
                        nativeId,
                        adapter(),
                        Environments.forAdapter(System.getenv()))));
    Process cli = command.start();
    session.change(journal -> {
      journal.attempts = attempt;
      journal.put(turn.running(attempt, List.of(Pid.of(cli.toHandle()))));
    });
    Thread.startVirtualThread(() -> {
      try (OutputStream input = cli.getOutputStream()) {
        input.write(signal);
      } catch (IOException _) {
        // It has ended, and its output says why.
      }
    });
  }

  /** The CLI may be a launcher, whose child does the work and could outlive it. */
  static List<Pid> withChildren(Turn turn) {
    Pid cli = turn.processes().getFirst();
    return Stream.concat(
            Stream.of(cli), cli.find().stream().flatMap(ProcessHandle::children).map(Pid::of))
        .toList();
  }

  Transcript transcript(Turn turn) throws IOException {
    return Transcript.read(session.output(turn.attempt()), session.setup().provider().driver());
  }

  /** Ends whatever may still write to the conversation. What a finished turn left running stays. */
  Transcript end(Turn turn) throws IOException, InterruptedException {
    Transcript before = transcript(turn);
    if (before.hasSucceeded() && !turn.processes().getFirst().lives()) {
      return before;
    }
    Pid.end(turn.processes());
    Transcript after = transcript(turn);
    // A CLI may call our own signal a failure, but how far it had got is unknown.
    return after.hasSucceeded() || before.nativeId() == null ? after : before;
  }

  /** The end of what it wrote to stderr. */
  String complaint(Turn turn) throws IOException {
    try (SeekableByteChannel errors = Files.newByteChannel(session.errors(turn.attempt()))) {
      errors.position(Math.max(0, errors.size() - MAX_COMPLAINT));
      return new String(Channels.newInputStream(errors).readNBytes(MAX_COMPLAINT), UTF_8)
          .replaceAll("\\e\\[[\\d;]*m", "")
          .strip();
    }
  }

  private List<String> adapter() {
    Setup setup = session.setup();
    List<String> arguments =
        new ArrayList<>(List.of("mcp", "--no-browser", "--conversation", setup.conversation()));
    arguments.addAll(setup.server());
    if (setup.permissions() != Permissions.FULL) {
      arguments.addAll(List.of("--within", setup.cwd()));
    }
    if (setup.permissions() == Permissions.READ) {
      arguments.add("--no-pull");
    }
    return Self.command(arguments);
  }

  /** Not the file that an unnamed CLI may still have open. */
  private static File fresh(Path file) throws IOException {
    Files.deleteIfExists(file);
    return Files.createFile(file).toFile();
  }
}
