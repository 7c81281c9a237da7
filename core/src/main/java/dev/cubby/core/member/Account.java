package dev.cubby.core.member;

import dev.cubby.core.id.Ids;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Member;
import dev.cubby.sdk.Scope;
import java.text.Normalizer;
import java.time.Instant;
import java.util.Locale;
import java.util.regex.Pattern;

/** A member as stored, apart from any project. */
record Account(String id, String name, String passwordHash, boolean owner, Instant createdAt) {
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N} ._@+'’-]{0,79}");

  /** Two names that fold alike are one. */
  static String fold(String name) {
    return Normalizer.normalize(tidy(Texts.abbreviate(name, 200)), Normalizer.Form.NFKC)
        .toLowerCase(Locale.ROOT)
        .replace('\0', ' ');
  }

  static String checkName(String typed) {
    String name = tidy(Texts.abbreviate(typed, 200));
    if (!NAME.matcher(name).matches() || Ids.isId(fold(name)) || fold(name).equals(NewStep.CUBBY)) {
      throw CubbyException.invalid(
          "\"%s\" cannot be a member's name.".formatted(Texts.abbreviate(name, 90)),
          "Use your name or e-mail address: up to 80 letters, digits, spaces and . _ @ + ' -");
    }
    return name;
  }

  Member as(Scope scope) {
    return new Member(id, name, scope, createdAt);
  }

  private static String tidy(String name) {
    return name.replaceAll("[\\s\\p{Z}]+", " ").strip();
  }
}
