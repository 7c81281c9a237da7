package dev.cubby.core.checkpoint;

import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.Change;
import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import com.github.difflib.patch.DeltaType;
import com.github.difflib.patch.Patch;
import dev.cubby.core.runtime.Changes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Writes one file's change as a patch. */
final class UnifiedDiff {
  private static final int CONTEXT_LINES = 3;

  /** The time that a comparison takes can grow with the square of this. */
  private static final int MAX_LINES = 20_000;

  private static final String NO_NEWLINE = "\n\\ No newline at end of file";

  private UnifiedDiff() {}

  /** Empty if the texts are too long to compare. A relative path gets git's a/ and b/. */
  static Optional<String> of(Changes.Kind kind, String path, String beforeText, String afterText) {
    List<String> before = lines(beforeText);
    List<String> after = lines(afterText);
    if (before.size() + after.size() > MAX_LINES) {
      return Optional.empty();
    }
    boolean absolute = path.startsWith("/");
    List<String> lines =
        UnifiedDiffUtils.generateUnifiedDiff(
            kind == Changes.Kind.ADDED ? null : quoted(absolute ? path : "a/" + path),
            kind == Changes.Kind.DELETED ? null : quoted(absolute ? path : "b/" + path),
            before,
            Patch.generate(
                before,
                after,
                joined(new MyersDiffWithLinearSpace<String>().computeDiff(before, after, null))),
            CONTEXT_LINES);
    return Optional.of(String.join("\n", lines) + "\n");
  }

  /** As git quotes a path, so that it can neither end early nor pass for further lines. */
  private static String quoted(String path) {
    String escaped =
        Pattern.compile("[\\p{Cntrl}\"\\\\]")
            .matcher(path)
            .replaceAll(each -> "\\\\%03o".formatted((int) each.group().charAt(0)));
    return escaped.equals(path) && !path.contains(" ") ? path : '"' + escaped + '"';
  }

  /** Only this algorithm has bounded memory, but it leaves removed and added lines interleaved. */
  private static List<Change> joined(List<Change> pieces) {
    List<Change> runs = new ArrayList<>();
    for (Change piece : pieces) {
      Change first =
          !runs.isEmpty() && runs.getLast().endOriginal == piece.startOriginal
              ? runs.removeLast()
              : piece;
      runs.add(
          new Change(
              DeltaType.CHANGE,
              first.startOriginal,
              piece.endOriginal,
              first.startRevised,
              piece.endRevised));
    }
    return runs;
  }

  /** Keeps carriage returns, and marks a last line that has no end as patches do. */
  private static List<String> lines(String text) {
    List<String> lines = new ArrayList<>(List.of(text.split("\n", -1)));
    String rest = lines.removeLast();
    if (!rest.isEmpty()) {
      lines.add(rest + NO_NEWLINE);
    }
    return lines;
  }
}
