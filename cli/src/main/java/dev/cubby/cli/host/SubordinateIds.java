package dev.cubby.cli.host;

import static java.util.Objects.requireNonNullElse;

import com.sun.security.auth.module.UnixSystem;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The 65,536 user and group ids that the machine lends to an ordinary user, by the first of each.
 * Sandboxes get all but the last, which is the server's.
 */
record SubordinateIds(long firstUid, long firstGid) {
  /** The id of a sandbox's root in the installation's namespace, whose own root is the user. */
  static final int FIRST_IN_NAMESPACE = 1;

  private static final int COUNT = Installation.SANDBOX_IDS + 1;

  /** Where useradd begins. */
  private static final long LOWEST = 100_000;

  private record Range(String owner, long first, long count) {
    boolean holds(long start) {
      return first <= start && start + COUNT <= first + count;
    }
  }

  /** The ranges in {@code /etc/subuid} and {@code /etc/subgid}, as they concern one user. */
  record Tables(String user, long uid, String subuid, String subgid) {
    static Tables ofThisUser() throws IOException {
      UnixSystem self = new UnixSystem();
      return new Tables(
          requireNonNullElse(self.getUsername(), Long.toString(self.getUid())),
          self.getUid(),
          HostIds.read("/etc/subuid"),
          HostIds.read("/etc/subgid"));
    }

    /** For a new installation. */
    SubordinateIds pick() {
      return new SubordinateIds(first(subuid, "subuid"), first(subgid, "subgid"));
    }

    /** For one whose files carry these ids already. */
    SubordinateIds confirm(SubordinateIds ids) {
      if (own(subuid).noneMatch(range -> range.holds(ids.firstUid))
          || own(subgid).noneMatch(range -> range.holds(ids.firstGid))) {
        throw new CubbyException(
            ErrorCode.FORBIDDEN,
            "The installation's files have subordinate ids that are no longer %s's."
                .formatted(user),
            "Give them back: " + grant(ids));
      }
      return ids;
    }

    private long first(String table, String file) {
      long free =
          ranges(subuid + "\n" + subgid)
              .mapToLong(range -> range.first + range.count)
              .reduce(LOWEST, Math::max);
      return own(table)
          .filter(range -> range.holds(range.first))
          .findFirst()
          .orElseThrow(() ->
              new CubbyException(
                  ErrorCode.FORBIDDEN,
                  "/etc/%s gives %s no range of %,d subordinate ids, which sandboxes need without root."
                      .formatted(file, user, COUNT),
                  "Run Cubby with sudo, or add one: " + grant(new SubordinateIds(free, free))))
          .first();
    }

    private String grant(SubordinateIds ids) {
      return "sudo usermod --add-subuids %d-%d --add-subgids %d-%d %s"
          .formatted(
              ids.firstUid,
              ids.firstUid + COUNT - 1,
              ids.firstGid,
              ids.firstGid + COUNT - 1,
              Shell.quote(user));
    }

    private Stream<Range> own(String table) {
      return ranges(table)
          .filter(range -> range.owner.equals(user) || range.owner.equals(Long.toString(uid)));
    }

    private static Stream<Range> ranges(String table) {
      return Pattern.compile("(?m)^([^:\n]+):(\\d{1,10}):(\\d{1,10})$")
          .matcher(table)
          .results()
          .map(line ->
              new Range(
                  line.group(1), Long.parseLong(line.group(2)), Long.parseLong(line.group(3))));
    }
  }

  /** The lines of the namespace's {@code uid_map}, or of its {@code gid_map}. */
  static List<String> map(long own, long first) {
    return List.of(
        "0 %d 1".formatted(own),
        "%d %d %d".formatted(FIRST_IN_NAMESPACE, first, Installation.SANDBOX_IDS),
        "%d %d 1".formatted(Installation.serverId(FIRST_IN_NAMESPACE), first + COUNT - 1));
  }

  /** A sandbox's {@code uid_map}, as the machine sees it. */
  List<String> mapOfSandbox() {
    return List.of("0 %d %d".formatted(firstUid, Installation.SANDBOX_IDS));
  }
}
