package dev.cubby.core.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.core.settings.Installation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A user and a group, by their ids in a sandbox. */
public record Owner(int uid, int gid) {
  public static final Owner ROOT = new Owner(0, 0);

  public static final int MAX_TABLE_BYTES = 1 << 20;
  private static final int NAME = 0;
  private static final int ID = 2;
  private static final int GROUP_ID = 3;

  /**
   * Looks up an image's USER in the image's own tables. What cannot be resolved is root.
   *
   * @param user a name or id, then perhaps a colon and a group's name or id
   */
  public static Owner of(String user, String passwd, String group) {
    String[] parts = user.split(":", 2);
    Optional<String[]> account = entry(passwd, parts[0]);
    String uid = account.map(fields -> fields[ID]).orElse(parts[0]);
    String gid =
        parts.length == 1
            ? account.map(fields -> fields[GROUP_ID]).orElse("")
            : entry(group, parts[1]).map(fields -> fields[ID]).orElse(parts[1]);
    return new Owner(id(uid), id(gid));
  }

  private static int id(String text) {
    int id = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
    return id < Installation.SANDBOX_IDS ? id : 0;
  }

  /** Likewise, in an image that is unpacked. */
  public static Owner of(String user, Path rootfs) throws IOException {
    return of(user, table(rootfs, "passwd"), table(rootfs, "group"));
  }

  private static Optional<String[]> entry(String table, String key) {
    return table
        .lines()
        .map(line -> line.split(":", -1))
        .filter(fields -> fields.length > GROUP_ID)
        .filter(fields -> fields[NAME].equals(key) || fields[ID].equals(key))
        .findFirst();
  }

  private static String table(Path rootfs, String name) throws IOException {
    Path etc = rootfs.resolve("etc");
    Path file = etc.resolve(name);
    // An image never changes, so what is no link now is none when it is opened.
    if (!Files.isDirectory(etc, NOFOLLOW_LINKS) || !Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return "";
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAX_TABLE_BYTES), UTF_8);
    }
  }
}
