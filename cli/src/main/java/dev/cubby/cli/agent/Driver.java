package dev.cubby.cli.agent;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * All that differs between the agent CLIs. Each reads its prompt to the end of its input before it
 * acts.
 */
sealed interface Driver permits ClaudeCode, Codex, Gemini {
  /** Where a key may be, the first being where the CLI looks. */
  List<String> keyVariables();

  /**
   * Those that choose its model, endpoint and trust, and so must stay as they were at the start.
   */
  List<String> savedVariables();

  /** The one that names its configuration directory. */
  String homeVariable();

  /** Refuses what could never run. */
  default void check(Setup setup) {}

  /** Writes its configuration, which holds no key, and returns its arguments. */
  List<String> prepare(Launch launch) throws IOException;

  /** Takes in one line of its output. */
  void hear(JsonNode event, Transcript transcript);

  /**
   * What one turn is run with.
   *
   * @param nativeId null for the first turn
   * @param adapter the command that serves Cubby's tools
   * @param passed the names of the variables that the adapter needs
   */
  record Launch(
      Setup setup,
      Path home,
      @Nullable String nativeId,
      List<String> adapter,
      List<String> passed) {
    String program() {
      return adapter.getFirst();
    }

    List<String> programArguments() {
      return adapter.subList(1, adapter.size());
    }

    /** With --model and --resume, if they apply. */
    List<String> withModelAndId(String... arguments) {
      List<String> all = new ArrayList<>(List.of(arguments));
      if (setup.model() != null) {
        all.add("--model=" + setup.model());
      }
      if (nativeId != null) {
        all.add("--resume=" + nativeId);
      }
      return all;
    }
  }
}
