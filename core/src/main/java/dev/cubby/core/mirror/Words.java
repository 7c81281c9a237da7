package dev.cubby.core.mirror;

import java.util.List;
import java.util.regex.Pattern;

/** Splits the lists that settings files hold. */
final class Words {
  private static final Pattern SPACE = Pattern.compile("\\s+");

  private Words() {}

  static List<String> of(String text) {
    return SPACE.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
  }
}
