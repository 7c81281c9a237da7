package dev.cubby.cli.sync;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Patterns as in a .gitignore, without negation. What lies in a matching folder matches too. */
final class Excludes {
  private static final int MAX_PATTERNS = 200;
  private static final Pattern PIECE =
      Pattern.compile("\\*\\*/|\\*+|\\?|\\[!?[\\w-]+]|.", Pattern.DOTALL);

  private final List<Pattern> patterns;
  private final List<String> forSurvey;

  Excludes(@Nullable List<String> typed) {
    List<String> globs =
        requireNonNullElse(typed, List.<String>of()).stream()
            .map(String::strip)
            .filter(glob -> !glob.isEmpty())
            .map(Excludes::anchored)
            .toList();
    if (globs.size() > MAX_PATTERNS) {
      throw CubbyException.invalid(
          "exclude has more than %d patterns.".formatted(MAX_PATTERNS), "Use wildcards.");
    }
    patterns = globs.stream().map(Excludes::compile).toList();
    forSurvey = globs;
  }

  boolean covers(String name) {
    return !patterns.isEmpty()
        && patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches());
  }

  /** The same patterns as a survey takes them. */
  List<String> forSurvey() {
    return forSurvey;
  }

  private static String anchored(String typed) {
    if (typed.startsWith("!") || typed.length() > 300) {
      throw CubbyException.invalid(
          "exclude cannot hold \"%s\".".formatted(Texts.abbreviate(typed, 60)),
          "Name what to leave out, in up to 300 characters; there is no negation.");
    }
    String glob = typed.replace('\\', '/').replaceFirst("^\\./", "/");
    return glob.replaceFirst("/$", "").contains("/") ? glob.replaceFirst("^/", "") : "**/" + glob;
  }

  private static Pattern compile(String glob) {
    String regex =
        PIECE
            .matcher(glob)
            .results()
            .map(MatchResult::group)
            .map(piece ->
                switch (piece.charAt(0)) {
                  case '*' -> piece.endsWith("/") ? "(?:.*/)?" : "[^/]*";
                  case '?' -> "[^/]";
                  default ->
                      piece.matches("\\[.+") ? piece.replace('!', '^') : Pattern.quote(piece);
                })
            .collect(Collectors.joining());
    try {
      return Pattern.compile(regex + (glob.endsWith("/") ? ".*" : "(?:/.*)?"), Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw CubbyException.invalid(
          "The pattern %s has a range that runs backwards.".formatted(glob),
          "Write it like [a-z].");
    }
  }
}
