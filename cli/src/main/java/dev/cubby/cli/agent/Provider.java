package dev.cubby.cli.agent;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.Arrays;
import java.util.Locale;

/** The agent CLIs. */
public enum Provider {
  CLAUDE_CODE,
  CODEX,
  GEMINI;

  public static Provider parse(String typed) {
    return Arrays.stream(values())
        .filter(each -> each.label().equalsIgnoreCase(typed.strip().replace('_', '-')))
        .findFirst()
        .orElseThrow(() ->
            CubbyException.invalid(
                "There is no provider \"%s\".".formatted(Texts.abbreviate(typed, 40)),
                "Pass claude-code, codex or gemini."));
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  Driver driver() {
    return switch (this) {
      case CLAUDE_CODE -> new ClaudeCode();
      case CODEX -> new Codex();
      case GEMINI -> new Gemini();
    };
  }
}
