package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Picks the user and group ids of a new installation's sandboxes and server. They are bare numbers:
 * no account is made.
 *
 * @param usable the ranges that exist here, which in a container is not all of them
 * @param taken the ranges of accounts and their subordinate ids
 */
record HostIds(List<Range> usable, List<Range> taken) {
  private static final int NEEDED = Installation.serverId(0) + 1;
  private static final int STRIDE = 1 << 17;

  /** Above all that useradd and LXD hand out, so ranges that they add later stay clear too. */
  private static final int PREFERRED = 1 << 30;

  /** The end of the span that systemd reserves for containers: https://systemd.io/UIDS-GIDS */
  private static final int END = 0x7000_0000;

  record Range(long first, long count) {
    boolean overlaps(Range other) {
      return first < other.first + other.count && other.first < first + count;
    }

    boolean contains(Range other) {
      return first <= other.first && other.first + other.count <= first + count;
    }
  }

  static HostIds ofThisMachine() throws IOException {
    List<Range> taken = new ArrayList<>();
    taken.addAll(ranges(read("/etc/subuid") + read("/etc/subgid"), "[^:]*:(\\d+):(\\d+)"));
    taken.addAll(ranges(read("/etc/passwd") + read("/etc/group"), "[^:]*:[^:]*:(\\d+)():.*"));
    return new HostIds(ranges(read("/proc/self/uid_map"), "(\\d+) +\\d+ +(\\d+)"), taken);
  }

  static boolean isPlausible(int firstHostId) {
    return firstHostId >= STRIDE && firstHostId < END;
  }

  /** The first id of a free range; at random, so that installations on one machine differ. */
  int pick() {
    List<Integer> free = free(PREFERRED, END);
    if (free.isEmpty()) {
      free = free(STRIDE, PREFERRED);
    }
    if (free.isEmpty()) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This machine has no %d user ids in a row that are free for sandboxes.".formatted(NEEDED),
          "Shrink the ranges in /etc/subuid and /etc/subgid or, in a container, map more ids.");
    }
    return free.get(new SecureRandom().nextInt(free.size()));
  }

  private List<Integer> free(int from, int to) {
    return IntStream.iterate(from, first -> first < to, first -> first + STRIDE)
        .filter(first -> isFree(new Range(first, NEEDED)))
        .boxed()
        .toList();
  }

  private boolean isFree(Range wanted) {
    return usable.stream().anyMatch(range -> range.contains(wanted))
        && taken.stream().noneMatch(wanted::overlaps);
  }

  /** The pattern captures a first id and a count; an empty count means one. */
  private static List<Range> ranges(String lines, String pattern) {
    return lines
        .lines()
        .map(String::strip)
        .map(Pattern.compile(pattern)::matcher)
        .filter(Matcher::matches)
        .map(line ->
            new Range(
                Long.parseLong(line.group(1)),
                line.group(2).isEmpty() ? 1 : Long.parseLong(line.group(2))))
        .toList();
  }

  static String read(String name) throws IOException {
    Path file = Path.of(name);
    return Files.exists(file) ? Files.readString(file, ISO_8859_1) + "\n" : "";
  }
}
