package dev.cubby.core.tar;

import static dev.cubby.core.tar.LayerException.quote;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What a layer could not hold, counted by kind. */
public final class Omissions {
  public enum Kind {
    SPECIAL("Sockets and devices were left out"),
    WHITEOUT_NAME("Names that start with .wh. were left out, as a layer takes them for deletions"),
    LONG_PATH("Paths longer than %d bytes were left out".formatted(TarEntry.MAX_PATH_BYTES)),
    XATTRS("Extended attributes in user.overlay, or beyond 256 KiB a file, were left out"),
    HARD_LINK("There were too many hard links to follow, so some files became separate copies");

    private final String sentence;

    Kind(String sentence) {
      this.sentence = sentence;
    }
  }

  private record Tally(long count, String first) {}

  private final Map<Kind, Tally> tallies = new EnumMap<>(Kind.class);

  public void add(Kind kind, String path) {
    tallies.merge(kind, new Tally(1, path), (all, _) -> new Tally(all.count() + 1, all.first()));
  }

  public List<String> sentences() {
    return tallies.entrySet().stream()
        .map(entry -> sentence(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static String sentence(Kind kind, Tally tally) {
    String more = tally.count() == 1 ? "" : " and %d more".formatted(tally.count() - 1);
    return "%s: %s%s.".formatted(kind.sentence, quote("/" + tally.first()), more);
  }
}
