package dev.cubby.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.cubby.core.text.Spelling;
import dev.cubby.core.text.TextFiles;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.WordUtils;

/** The owner's file of {@code key = value} lines, and the variables and flags that override it. */
public final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final int COMMENT_WIDTH = 78;
  private static final Pattern COMMENT = Pattern.compile("(?:^|\\s)#.*");
  private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");

  /** These steer the cubby command itself, and are not settings. */
  private static final Set<String> COMMAND_VARIABLES =
      Set.of(
          "CUBBY_URL",
          "CUBBY_API_KEY",
          "CUBBY_DATA",
          "CUBBY_JAVA_HOME",
          "CUBBY_NO_BUILD",
          "CUBBY_DEBUG");

  private static final String HEADER =
      """
      # Cubby's settings, each shown with its default. To change one, remove the "#"
      # before it, edit the value and restart `cubby up`. The variable named beside a
      # setting overrides this file, and a flag of `cubby up` overrides both.
      """;

  private final Path file;

  public SettingsFile(Path file) {
    this.file = file;
  }

  /** Writes every setting, commented out, unless the file exists. */
  public void createIfMissing() throws IOException {
    if (Files.exists(file)) {
      return;
    }
    StringBuilder text = new StringBuilder(HEADER);
    for (Setting<?> setting : Settings.all()) {
      String help = "%s (%s)".formatted(setting.help(), setting.variable());
      text.append("\n# ").append(WordUtils.wrap(help, COMMENT_WIDTH, "\n# ", false)).append('\n');
      text.append("#%s = %s".formatted(setting.key(), setting.standard()).strip()).append('\n');
    }
    Files.writeString(file, text, UTF_8, StandardOpenOption.CREATE_NEW);
  }

  /** Replaces any line that sets it. */
  public void set(Setting<?> setting, String value) throws IOException {
    Pattern sets = Pattern.compile("(?i)\\s*" + Pattern.quote(setting.key()) + "\\s*=.*");
    createIfMissing();
    List<String> lines = new ArrayList<>(TextFiles.read(file, MAX_BYTES).lines().toList());
    lines.removeIf(sets.asMatchPredicate());
    lines.add(setting.key() + " = " + value);
    Files.write(file, lines);
  }

  /**
   * The settings in force: flags beat variables, which beat the file. A missing file sets nothing.
   *
   * @param flags values by key
   * @throws CubbyException {@code INVALID} naming the line, variable or value that is wrong
   */
  public Settings load(Map<String, String> environment, Map<String, String> flags)
      throws IOException {
    Map<String, String> texts = Files.exists(file) ? read() : new HashMap<>();
    texts.putAll(variables(environment));
    texts.putAll(flags);
    return new Settings(texts);
  }

  private Map<String, String> read() throws IOException {
    Map<String, String> texts = new HashMap<>();
    List<String> lines = TextFiles.read(file, MAX_BYTES).lines().toList();
    for (int index = 0; index < lines.size(); index++) {
      String line = COMMENT.matcher(lines.get(index)).replaceFirst("").strip();
      try {
        if (!line.isEmpty()) {
          readLine(line, texts);
        }
      } catch (CubbyException e) {
        throw CubbyException.invalid(
            "%s, line %d: %s".formatted(file, index + 1, e.getMessage()), e.next());
      }
    }
    return texts;
  }

  private static void readLine(String line, Map<String, String> texts) {
    int equals = line.indexOf('=');
    if (equals < 0) {
      throw CubbyException.invalid(
          "\"%s\" has no \"=\".".formatted(Texts.abbreviate(line, 60)),
          "Write key = value, or start the line with # to make it a comment.");
    }
    String key = line.substring(0, equals).strip().toLowerCase(Locale.ROOT);
    String value = line.substring(equals + 1).strip();
    Matcher quoted = QUOTED.matcher(value);
    if (quoted.matches() && !quoted.group(2).contains(quoted.group(1))) {
      value = quoted.group(2).strip();
    }
    // Checked one by one, so that a refusal can name its line.
    var _ = new Settings(Map.of(key, value));
    String earlier = texts.put(key, value);
    if (earlier != null && !earlier.equals(value)) {
      throw CubbyException.invalid(
          "%s is already set to \"%s\".".formatted(key, earlier), "Keep one of the two lines.");
    }
  }

  private static Map<String, String> variables(Map<String, String> environment) {
    Map<String, String> keys =
        Settings.all().stream().collect(toMap(Setting::variable, Setting::key));
    Set<String> known = new TreeSet<>(keys.keySet());
    known.addAll(COMMAND_VARIABLES);
    Map<String, String> texts = new HashMap<>();
    environment.forEach((name, value) -> {
      if (name.startsWith("CUBBY_")) {
        Spelling.requireKnown("variable", name, known);
      }
      String key = keys.get(name);
      if (key != null && !value.isBlank()) {
        texts.put(key, value.strip());
      }
    });
    return texts;
  }
}
