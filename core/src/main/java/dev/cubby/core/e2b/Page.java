package dev.cubby.core.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Cursors;
import dev.cubby.sdk.CubbyException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Some of a list, and where the rest begins. */
public record Page<T>(List<T> items, @Nullable String cursor) {
  private static final int LARGEST = 100;
  private static final Pattern CURSOR = Pattern.compile("\\d{18}\\.[\\w.:-]{1,100}");

  /** Which page, of things that are ordered by age. */
  public record Wanted(@Nullable Integer limit, @Nullable String cursor, boolean oldestFirst) {}

  public static <T> Page<T> of(
      List<T> all, Wanted wanted, Function<T, Instant> age, Function<T, String> id) {
    int size = requireNonNullElse(wanted.limit(), LARGEST);
    if (size < 1 || size > LARGEST) {
      throw CubbyException.invalid(
          "limit cannot be %d.".formatted(size), "Pass a number from 1 to %d.".formatted(LARGEST));
    }
    String after = wanted.cursor() == null ? null : Cursors.parse(CURSOR, wanted.cursor()).group();
    Comparator<String> order =
        wanted.oldestFirst() ? Comparator.naturalOrder() : Comparator.reverseOrder();
    Function<T, String> place =
        item -> "%018d.%s".formatted(age.apply(item).toEpochMilli(), id.apply(item));
    List<T> rest =
        all.stream()
            .filter(item -> after == null || order.compare(place.apply(item), after) > 0)
            .sorted(Comparator.comparing(place, order))
            .toList();
    return rest.size() > size
        ? new Page<>(rest.subList(0, size), place.apply(rest.get(size - 1)))
        : new Page<>(rest, null);
  }
}
