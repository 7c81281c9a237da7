package dev.cubby.core.text;

import dev.cubby.sdk.CubbyException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Refuses unknown names and suggests the nearest known one. */
public final class Spelling {
  private static final int STEM = 4;
  private static final int SLIP = 2;

  /** In a shorter name, only a missing letter is a slip: cwd was not meant as cmd. */
  private static final int GUESSABLE = 4;

  private Spelling() {}

  /** Throws {@code INVALID} unless {@code name} is one of {@code known}. */
  public static void requireKnown(String kind, String name, Collection<String> known) {
    if (known.contains(name)) {
      return;
    }
    String shown = Texts.abbreviate(name, 60);
    Function<String, Integer> distance =
        other ->
            LevenshteinDistance.getDefaultInstance()
                .apply(shown.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    // A name with the same first word is the better guess, unless the nearest is a mere slip.
    Optional<String> kin =
        known.stream()
            .filter(other -> other.regionMatches(true, 0, shown, 0, STEM))
            .min(Comparator.comparing(distance));
    String next =
        known.stream()
            .min(Comparator.comparing(distance))
            .filter(nearest ->
                shown.length() >= GUESSABLE
                    || distance.apply(nearest) == nearest.length() - shown.length())
            .filter(nearest ->
                distance.apply(nearest) <= Math.max(nearest.length(), shown.length()) / 2)
            .map(nearest -> distance.apply(nearest) <= SLIP ? nearest : kin.orElse(nearest))
            .map("Did you mean %s?"::formatted)
            .orElse(
                known.isEmpty()
                    ? "Leave it out."
                    : "Use one of: " + String.join(", ", known) + ".");
    throw CubbyException.invalid("There is no %s \"%s\".".formatted(kind, shown), next);
  }
}
