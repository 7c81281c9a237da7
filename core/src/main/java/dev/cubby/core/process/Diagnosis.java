package dev.cubby.core.process;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Explains the failures whose cause a command's own output does not give. */
final class Diagnosis {
  private static final Pattern OWN_LINE_MATCH = Pattern.compile("\\bp(kill|grep)\\b[^;|&]* -\\w*f");

  /** The guest's words when it finds none of the shells. */
  private static final String NO_SHELL = " or /bin/sh: command not found";

  static final int REFUSALS_TOLD = 3;

  private Diagnosis() {}

  /** To a program, a refusal looks like any other fault of the network. */
  static Optional<String> ofRefusals(List<Step.Host> refused) {
    return refused.isEmpty()
        ? Optional.empty()
        : Optional.of(
            refused.stream()
                .map(host ->
                    "Cubby refused %s: %s"
                        .formatted(
                            host.port() == 0
                                ? "a lookup of " + host.host() + " while it ran"
                                : "the connection to " + host.host() + ":" + host.port(),
                            host.reason()))
                .collect(Collectors.joining(" ")));
  }

  static List<String> of(SandboxRow sandbox, ProcessRow process, String output) {
    List<String> sentences = new ArrayList<>();
    String memory = Texts.bytes(sandbox.resources().memoryMiB() << 20);
    if (process.outOfMemory()) {
      sentences.add(
          "Out of memory: it was killed at the sandbox's limit of %s. Use less, or %s."
              .formatted(
                  memory,
                  sandbox.rules().isBrowser()
                      ? "ask the owner to raise browser.memory"
                      : "start a larger size"));
    } else if (process.sawMemoryKill()) {
      sentences.add(
          "While it ran, the sandbox reached its memory limit of %s and a process was killed: one of this command's, or of another's."
              .formatted(memory));
    }
    int code =
        process.status() == ProcessStatus.EXITED ? requireNonNullElse(process.exitCode(), 0) : 0;
    if ((code == 137 || code == 143) && OWN_LINE_MATCH.matcher(process.command()).find()) {
      sentences.add(
          "A signal ended it: a pattern for pkill -f or pgrep -f also matches this command's own"
              + " line. Stop the other command by its execId instead.");
    }
    if (code == 127 && output.contains(NO_SHELL)) {
      sentences.add(
          sandbox.disk().checkpoints()
              ? "The sandbox has no shell. If a step deleted it, rewind to the step before that"
                  + " one."
              : "The sandbox has no shell. If a step deleted it, rewind to a saved checkpoint, or"
                  + " to the first step.");
    }
    if (code != 0 && output.toLowerCase(Locale.ROOT).contains("quota exceeded")) {
      sentences.add(
          "If the quota is the disk's: this sandbox's files may take %s, and deleting some makes room."
              .formatted(Texts.bytes(sandbox.resources().diskMiB() << 20)));
    }
    if (process.refusal() != null) {
      sentences.add(process.refusal());
    }
    return sentences;
  }
}
