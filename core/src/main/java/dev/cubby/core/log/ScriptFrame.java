package dev.cubby.core.log;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of a JavaScript stack, as V8, Firefox or Safari writes it. Lines and columns count from
 * 1.
 *
 * @param before what the line has before the script's name, and likewise {@code after}
 */
public record ScriptFrame(String before, String script, int line, int column, String after) {
  private static final int MAX_LENGTH = 1000;
  private static final Pattern FORM =
      Pattern.compile(
          "(\\s*at [^(]*\\(|\\s*at (?:async )?|[^@\\s]*(?:"
              + " code)?@)(.+):(\\d{1,9}):(\\d{1,9})(\\)?(?: \\{)?)");

  public static Optional<ScriptFrame> in(String text) {
    Matcher frame = FORM.matcher(text);
    return text.length() <= MAX_LENGTH && frame.matches()
        ? Optional.of(
            new ScriptFrame(
                frame.group(1),
                frame.group(2),
                Integer.parseInt(frame.group(3)),
                Integer.parseInt(frame.group(4)),
                frame.group(5)))
        : Optional.empty();
  }

  public ScriptFrame movedTo(String source, int sourceLine, int sourceColumn) {
    return new ScriptFrame(before, source, sourceLine, sourceColumn, after);
  }

  @Override
  public String toString() {
    return before + script + ":" + line + ":" + column + after;
  }
}
