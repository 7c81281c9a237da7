package dev.cubby.core.template;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A template's name or id as callers write it: {@code [team/]name[:tag]}, in any case. */
record TemplateName(String name, @Nullable String tag) {
  static final String DEFAULT_TAG = "default";

  private static final Pattern FORM =
      Pattern.compile("(?:[^/:]*/)?([^:]*)(?::(.*))?", Pattern.DOTALL);
  private static final Pattern WORD = Pattern.compile("[a-z0-9][a-z0-9._-]{0,63}");

  /** Empty if no template could be called that. */
  static Optional<TemplateName> parse(String typed) {
    Matcher parts = FORM.matcher(plain(typed));
    return parts.matches()
            && isWord(parts.group(1))
            && (parts.group(2) == null || isWord(parts.group(2)))
        ? Optional.of(new TemplateName(parts.group(1), parts.group(2)))
        : Optional.empty();
  }

  static TemplateName of(String typed) {
    return parse(typed).orElseThrow(() -> malformed("template", typed));
  }

  static String tag(String typed) {
    if (!isWord(plain(typed))) {
      throw malformed("tag", typed);
    }
    return plain(typed);
  }

  String tagOrDefault() {
    return requireNonNullElse(tag, DEFAULT_TAG);
  }

  private static String plain(String typed) {
    return typed.strip().toLowerCase(Locale.ROOT);
  }

  private static boolean isWord(String text) {
    return WORD.matcher(text).matches();
  }

  private static CubbyException malformed(String subject, String typed) {
    return CubbyException.invalid(
        "\"%s\" cannot name a %s.".formatted(Texts.abbreviate(typed, 100), subject),
        "Use up to 64 letters, digits, dots, hyphens and underscores.");
  }
}
