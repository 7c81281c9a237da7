package dev.cubby.core.settings;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * How an agent is run. A prompt is one of its arguments or its input, and never part of a script.
 */
public record AgentCommandLine(List<String> words) {
  private static final String MARK = "{prompt}";
  private static final Pattern MARKED = Pattern.compile("(--[\\w-]+=)?\\{prompt}");
  private static final Pattern ATTEMPT = Pattern.compile("(?i)\\{\\s*prompt\\s*}");
  private static final Pattern SHELL_SCRIPT = Pattern.compile("\\b(ba|da|z)?sh -\\w*c \\{prompt}");
  private static final Set<String> OPERATORS = Set.of("|", "||", "&&", ";", "<", ">", ">>", "2>&1");

  static Optional<AgentCommandLine> parse(String text) {
    List<String> words = Words.of(text);
    if (words.isEmpty()) {
      return Optional.empty();
    }
    List<String> marked = words.stream().filter(ATTEMPT.asPredicate()).toList();
    if (marked.size() > 1 || !marked.stream().allMatch(MARKED.asMatchPredicate())) {
      throw new IllegalArgumentException(
          "a command with at most one {prompt}, as a whole word or as --option={prompt}");
    }
    if (words.getFirst().isBlank()
        || marked.contains(words.getFirst())
        || words.getFirst().contains("=")) {
      throw new IllegalArgumentException(
          "a command that begins with a program; variables go in prompt.env");
    }
    if (words.stream().anyMatch(OPERATORS::contains)) {
      throw new IllegalArgumentException(
          "one program and its arguments; for a shell's operators, write sh -c 'LINE' and read the"
              + " prompt from standard input");
    }
    if (SHELL_SCRIPT.matcher(String.join(" ", words)).find()) {
      throw new IllegalArgumentException(
          "a command in which no shell runs the prompt, such as sh -c 'agent \"$0\"' {prompt}");
    }
    return Optional.of(new AgentCommandLine(words));
  }

  public boolean readsStdin() {
    return words.stream().noneMatch(MARKED.asMatchPredicate());
  }

  public List<String> argv(String prompt) {
    return words.stream().map(word -> word.replace(MARK, prompt)).toList();
  }
}
