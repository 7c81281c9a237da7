package dev.cubby.cli.host;

/** Writes commands that people paste. */
final class Shell {
  private Shell() {}

  static String quote(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
