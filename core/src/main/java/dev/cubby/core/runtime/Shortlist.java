package dev.cubby.core.runtime;

import dev.cubby.core.runtime.Changes.Change;
import dev.cubby.core.runtime.Changes.Kind;
import dev.cubby.core.tar.Raw;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Counts every change, and keeps those that a reader most wants to see. */
public final class Shortlist {
  /** Gives a change that is no folder's its text, if it can. {@code path} is raw. */
  public interface Describer {
    Change describe(Kind kind, String path, String shown) throws IOException;
  }

  private record Candidate(int rank, String path, boolean folder, Kind kind) {}

  /** It changes all the time, would crowd out a step's own work, and holds cookies. */
  private static final String BROWSER_PROFILE = "var/lib/cubby/browser/";

  private static final int MAX_PATHS = 10_000;
  private static final int MAX_PATH_BYTES = 1 << 20;

  /** Not outright, or a filled node_modules would hide a deleted /usr. */
  private static final int WORKSPACE_ADVANTAGE = 2;

  private final NavigableSet<Candidate> kept =
      new TreeSet<>(
          Comparator.comparingInt(Candidate::rank)
              .thenComparing(Candidate::path)
              .thenComparing(Candidate::folder));
  private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
  private final int maxPaths;
  private int pathBytes;

  public Shortlist(int maxPaths) {
    this.maxPaths = Math.clamp(maxPaths, 0, MAX_PATHS);
  }

  /** The path is raw, and relative to the root. */
  public void add(Kind kind, String path, boolean folder) {
    if (path.startsWith(BROWSER_PROFILE)) {
      return;
    }
    counts.merge(kind, 1L, Long::sum);
    int depth = (int) path.chars().filter(c -> c == '/').count();
    int rank = path.startsWith("workspace/") ? depth - WORKSPACE_ADVANTAGE : depth;
    kept.add(new Candidate(rank, path, folder, kind));
    pathBytes += path.length();
    while (kept.size() > maxPaths || pathBytes > MAX_PATH_BYTES) {
      pathBytes -= kept.removeLast().path().length();
    }
  }

  public long count(Kind kind) {
    return counts.getOrDefault(kind, 0L);
  }

  public List<Change> listed(Describer excerpts) throws IOException {
    List<Change> listed = new ArrayList<>();
    for (Candidate change : kept) {
      String shown = "/" + Raw.show(change.path());
      if (change.folder()) {
        listed.add(
            new Change(change.kind(), shown.endsWith("/") ? shown : shown + "/", null, null));
      } else {
        listed.add(excerpts.describe(change.kind(), change.path(), shown));
      }
    }
    listed.sort(Comparator.comparing(Change::path));
    return listed;
  }
}
