package dev.cubby.core.image;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Points someone who named no image of the project's to those that it has. */
final class Suggestions {
  private static final int MAX_SLIPS = 2;
  private static final int MAX_LISTED = 10;

  private Suggestions() {}

  /** Adds to the {@code next} of a failure. The same repository with another tag counts as near. */
  static String next(String typed, List<String> names, String next) {
    ToIntFunction<String> distance = name -> distance(repository(typed), repository(name));
    return names.stream()
        .filter(name -> distance.applyAsInt(name) <= MAX_SLIPS)
        .min(Comparator.comparingInt(distance).thenComparingInt(name -> distance(typed, name)))
        .map(nearest -> "Did you mean %s? If not: %s".formatted(nearest, next))
        .orElseGet(() ->
            "%s Images that are here: %s%s."
                .formatted(
                    next,
                    String.join(", ", names.subList(0, Math.min(names.size(), MAX_LISTED))),
                    names.size() > MAX_LISTED ? " and more" : ""));
  }

  private static String repository(String name) {
    return name.toLowerCase(Locale.ROOT).replaceFirst("(@.*|:[^:/]*)$", "");
  }

  private static int distance(String one, String other) {
    return LevenshteinDistance.getDefaultInstance().apply(one, other);
  }
}
