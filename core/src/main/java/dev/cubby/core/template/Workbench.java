package dev.cubby.core.template;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Variables;
import dev.cubby.core.file.HomePaths;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.process.Follower;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.text.Resource;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.OutputStreamName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out a template's instructions in one sandbox. For one thread. */
final class Workbench {
  private static final String SCRIPT = Resource.text(Workbench.class, "steps.sh");
  private static final String UNPACKED = "/.template-files";
  private static final Pattern USER = Pattern.compile("(\\w[\\w.-]{0,31})(:[\\w.-]*)?");

  /** The first part of a path that is a pattern, and all after it. */
  private static final Pattern PATTERN = Pattern.compile("(?s)[^/]*[*?\\[{].*");

  private final TemplateBuilds.Needs needs;
  private final Caller caller;
  private final SandboxId sandbox;
  private final BuildLog log;

  Workbench(TemplateBuilds.Needs needs, Caller caller, SandboxId sandbox, BuildLog log) {
    this.needs = needs;
    this.caller = caller;
    this.sandbox = sandbox;
    this.log = log;
  }

  /** Gives an image the user and the programs that E2B's SDKs count on. */
  void prepare() {
    script("Prepare the image", "prepare");
  }

  /** Stands for what {@link #prepare} does, so that a change to that voids the cache. */
  static String version() {
    return SCRIPT;
  }

  Stage apply(Definition.Instruction step, Stage stage) {
    return switch (step.kind()) {
      case RUN -> {
        Stage as =
            step.arg(1).isEmpty() ? stage : new Stage(step.arg(1), stage.directory(), stage.env());
        run(
            within(as, ExecRequest.program(List.of("/bin/bash", "-l", "-c", step.arg(0)))),
            step.arg(0));
        yield stage;
      }
      case COPY -> {
        copy(step, stage);
        yield stage;
      }
      case ENV -> new Stage(stage.user(), stage.directory(), env(step, stage));
      case WORKDIR -> {
        String folder = resolve(stage, step.arg(0));
        script(step.describe(), "make_folder", folder, stage.user());
        yield new Stage(stage.user(), folder, stage.env());
      }
      case USER -> {
        Matcher user = USER.matcher(step.arg(0).strip());
        if (!user.matches()) {
          throw CubbyException.invalid("That cannot name a user.", "Use a plain name or a number.");
        }
        script(step.describe(), "add_user", user.group(1));
        yield new Stage(user.group(1), stage.directory(), stage.env());
      }
    };
  }

  void start(Stage stage, @Nullable String start, @Nullable String ready) {
    new StartCommands(needs.processes(), caller, sandbox, request -> within(stage, request))
        .run(start, ready);
  }

  private void copy(Definition.Instruction step, Stage stage) {
    if (!step.arg(3).matches("[0-7]{0,4}")) {
      throw CubbyException.invalid("That is no mode.", "Pass one such as 0o755.");
    }
    Running running = running();
    try (InputStream archive =
        needs.files().open(caller.project(), requireNonNull(step.filesHash()))) {
      running.guest().files("0").writeTree(UNPACKED, archive);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The archive holds only what a pattern matched, so the folder above that is what to copy.
    String named = HomePaths.resolve("/", "/" + step.arg(0));
    boolean literal = !PATTERN.matcher(named).find() || exists(running, UNPACKED + named);
    String destination = resolve(stage, step.arg(1)) + (step.arg(1).endsWith("/") ? "/" : "");
    script(
        step.describe(),
        "copy",
        UNPACKED,
        literal ? named : PATTERN.matcher(named).replaceFirst(""),
        destination,
        step.arg(2).isEmpty() ? stage.user() : step.arg(2),
        step.arg(3),
        literal ? "" : "pattern");
  }

  private static boolean exists(Running running, String path) {
    try {
      var _ = running.guest().files("0").stat(path);
      return true;
    } catch (CubbyException absent) {
      return false;
    }
  }

  /** A value may refer to the image's variables, and to those of earlier steps. */
  private Map<String, String> env(Definition.Instruction step, Stage stage) {
    Map<String, String> known = new HashMap<>(running().row().image().env());
    known.put("HOME", home(stage));
    known.putAll(stage.env());
    Map<String, String> env = new HashMap<>(stage.env());
    for (int at = 0; at < step.args().size(); at += 2) {
      env.put(step.arg(at), Variables.expand(step.arg(at + 1), known));
    }
    Map<String, String> checked = Variables.check(env);
    String path = env.get("PATH");
    if (path != null && !path.equals(stage.env().get("PATH"))) {
      script("ENV PATH", "keep_path", path);
    }
    return checked;
  }

  private ExecRequest.Builder within(Stage stage, ExecRequest.Builder request) {
    return request.user(stage.user()).cwd(resolve(stage, ".")).env(stage.env());
  }

  private String resolve(Stage stage, String path) {
    String home = home(stage);
    return HomePaths.resolve(
        path.startsWith("~") ? home : requireNonNullElse(stage.directory(), home), path);
  }

  private String home(Stage stage) {
    return HomePaths.home(running(), stage.user());
  }

  private Running running() {
    return needs.sandboxes().use(caller, sandbox.value());
  }

  private void script(String shownAs, String... arguments) {
    run(
        ExecRequest.program(
                Stream.concat(Stream.of("/bin/sh", "-c", SCRIPT, "sh"), Stream.of(arguments))
                    .toList())
            .user("0")
            .cwd("/"),
        shownAs);
  }

  /** It has no limit but the sandbox's lifetime. */
  private void run(ExecRequest.Builder request, String shownAs) {
    try (Follower command =
        needs
            .processes()
            .followers()
            .start(caller, sandbox, request.keepStdinOpen(false).build(), shownAs)) {
      while (true) {
        switch (command.next(Duration.ofSeconds(10))) {
          case Follower.Output(OutputStreamName stream, byte[] bytes) -> log.output(stream, bytes);
          case Follower.Quiet() -> {}
          case Follower.Ended ended -> {
            requireSuccess(ended, log.ending());
            return;
          }
        }
      }
    }
  }

  private void requireSuccess(Follower.Ended ended, String ending) {
    if (!Objects.equals(ended.exitCode(), 0)) {
      throw CubbyException.invalid(
          Stream.of(
                  ended.exitCode() == null
                      ? "It was cut off."
                      : "It exited with %d.".formatted(ended.exitCode()),
                  ended.reason(),
                  ending.isEmpty() ? null : "Its output ends:\n" + ending + "\n")
              .filter(Objects::nonNull)
              .collect(Collectors.joining(" ")),
          "Its whole log, and the hosts that it contacted, are on the timeline of %s."
              .formatted(sandbox));
    }
  }
}
