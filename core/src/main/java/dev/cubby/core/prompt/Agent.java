package dev.cubby.core.prompt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.settings.AgentCommandLine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Resource;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.StartRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The agent that the owner has configured.
 *
 * @param preset also the name of its toolchain and of its script
 */
record Agent(Settings settings, @Nullable String preset, AgentCommandLine command) {
  /** The secrets from which each preset can take its model's key. */
  private static final Map<String, List<String>> MODEL_KEYS =
      Map.of(
          "openclaw",
              List.of(
                  "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"),
          "claude-code", List.of("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
          "codex", List.of("CODEX_API_KEY", "OPENAI_API_KEY"),
          "gemini", List.of("GEMINI_API_KEY"));

  static Optional<Agent> of(Settings settings) {
    Optional<String> preset =
        Optional.of(settings.get(Settings.PROMPT_AGENT)).filter(MODEL_KEYS::containsKey);
    return settings
        .get(Settings.PROMPT_COMMAND)
        .or(() -> preset.map(Agent::script))
        .map(command -> new Agent(settings, preset.orElse(null), command));
  }

  String name() {
    return requireNonNullElse(preset, "custom");
  }

  /** A snapshot brings its own image. */
  StartRequest sandbox(String goal, @Nullable SnapshotId snapshot) {
    StartRequest.Builder request =
        StartRequest.builder().goal(goal).size(Double.valueOf(settings.get(Settings.PROMPT_SIZE)));
    if (snapshot != null) {
      return request.snapshot(snapshot.value()).build();
    }
    return request
        .image(settings.get(Settings.PROMPT_IMAGE))
        .toolchains(
            Stream.concat(
                    Stream.ofNullable(preset), settings.get(Settings.PROMPT_TOOLCHAINS).stream())
                .toList())
        .build();
  }

  Map<String, String> env() {
    Map<String, String> env = new HashMap<>(settings.get(Settings.PROMPT_ENV));
    if (!settings.get(Settings.PROMPT_MODEL).isEmpty()) {
      env.put("AGENT_MODEL", settings.get(Settings.PROMPT_MODEL));
    }
    settings
        .get(Settings.PROMPT_MODEL_URL)
        .ifPresent(url -> env.put("AGENT_MODEL_URL", url.toString()));
    return env;
  }

  /** Those of a project's secrets that are meant for it. */
  List<String> secretsAmong(List<String> held) {
    return wanted().stream()
        .filter(name -> held.stream().anyMatch(name::equalsIgnoreCase))
        .toList();
  }

  /** It needs all the secrets that the owner names, or else one of its preset's. */
  void requireSecrets(List<String> held) {
    List<String> missing = new ArrayList<>(wanted());
    boolean hasSome = missing.removeAll(secretsAmong(held));
    boolean named = !settings.get(Settings.PROMPT_SECRETS).isEmpty();
    if (!missing.isEmpty() && (named || !hasSome)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The agent needs the secret %s, which this project lacks, so nothing was started."
              .formatted(String.join(named ? " and " : " or ", missing)),
          "An admin sets it in the dashboard's Setup, or with: cubby secret set "
              + missing.getFirst());
    }
  }

  private List<String> wanted() {
    List<String> named = settings.get(Settings.PROMPT_SECRETS);
    return named.isEmpty() && preset != null ? requireNonNull(MODEL_KEYS.get(preset)) : named;
  }

  /**
   * It is sent with each prompt, since a snapshot may pin an image that is older than the server.
   */
  private static AgentCommandLine script(String preset) {
    return new AgentCommandLine(
        List.of("/bin/sh", "-c", Resource.text(Agent.class, preset + ".sh"), preset));
  }
}
