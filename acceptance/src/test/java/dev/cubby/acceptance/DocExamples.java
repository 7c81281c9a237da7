package dev.cubby.acceptance;

import java.util.regex.Pattern;

/** The code that the docs show. */
final class DocExamples {
  private DocExamples() {}

  /** A page's first block in that language. */
  static String block(String page, String language) {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Outcome.text(Launcher.CHECKOUT.resolve(page)))
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }
}
