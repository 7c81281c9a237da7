package dev.cubby.cli.sync;

import dev.cubby.cli.local.Self;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.Survey;
import dev.cubby.sdk.TreeEntry;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * How each file was on both sides when it last travelled. It is kept on this computer, since a
 * sandbox could lie about it. It belongs to one disk, so it says nothing of what a rewind brings
 * back.
 */
final class Baseline {
  private static final int FORMAT = 1;
  private static final Duration KEEP = Duration.ofDays(60);

  /** Within this of a file's time, another edit might leave that time as it is. */
  private static final long RACY_NANOS = Duration.ofSeconds(2).toNanos();

  private final Path file;
  private final Map<String, Mark> marks;
  private final Set<String> changed = new HashSet<>();
  private final String remotePrefix;
  private final String localPrefix;

  /** One file, as it was. */
  record Mark(
      String digest, long size, int localMode, long localNanos, int remoteMode, long remoteMs) {
    static Mark of(String digest, LocalFile local, int remoteMode, long remoteMs) {
      boolean racy = System.currentTimeMillis() * 1_000_000 - local.modifiedNanos() < RACY_NANOS;
      return new Mark(
          digest,
          local.size(),
          local.mode(),
          racy ? -1 : local.modifiedNanos(),
          remoteMode,
          remoteMs);
    }

    /** By size and time alone. */
    boolean looksLike(LocalFile local) {
      return local.size() == size
          && local.mode() == localMode
          && local.modifiedNanos() == localNanos;
    }

    boolean isStill(LocalFile local) throws IOException {
      return local.size() == size && local.mode() == localMode && local.digest().equals(digest);
    }

    boolean isStill(TreeEntry remote) {
      return remote.link() != null
          ? digest.equals(LocalFile.digestOfLink(remote.link()))
          : remote.type() == FileEntry.Type.FILE
              && remote.size() == size
              && remote.permissionBits() == remoteMode
              && remote.modifiedEpochMs() == remoteMs;
    }
  }

  /**
   * Names are relative to the two folders, so a sync of a folder also counts for a pull of a part
   * of it.
   */
  Baseline(Survey remote, Path local) {
    file = folder().resolve(DigestUtils.sha256Hex(remote.disk()).substring(0, 32));
    remotePrefix = remote.path().replaceFirst("/*$", "/");
    localPrefix = "\0" + local.toString().replace(File.separatorChar, '/').replaceFirst("/*$", "/");
    marks = read(file);
  }

  private static Map<String, Mark> read(Path file) {
    Map<String, Mark> marks = new HashMap<>();
    try (DataInputStream stored =
        new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file)))) {
      for (int left = stored.readInt() == FORMAT ? stored.readInt() : 0; left > 0; left--) {
        marks.put(
            stored.readUTF(),
            new Mark(
                stored.readUTF(),
                stored.readLong(),
                stored.readInt(),
                stored.readLong(),
                stored.readInt(),
                stored.readLong()));
      }
    } catch (IOException _) {
      marks.clear();
    }
    return marks;
  }

  static Path folder() {
    return Self.state().resolve("sync");
  }

  @Nullable Mark get(String name) {
    return marks.get(key(name));
  }

  void put(String name, Mark mark) {
    if (!mark.equals(marks.put(key(name), mark))) {
      changed.add(key(name));
    }
  }

  void remove(String name) {
    if (marks.remove(key(name)) != null) {
      changed.add(key(name));
    }
  }

  List<String> names() {
    return marks.keySet().stream()
        .filter(key -> key.startsWith(remotePrefix) && key.contains(localPrefix))
        .map(key -> key.substring(remotePrefix.length(), key.indexOf('\0')))
        .filter(name -> marks.containsKey(key(name)))
        .toList();
  }

  /** A file beside it, for what else must be remembered of these two folders. */
  Path flag(String name) {
    return folder().resolve(DigestUtils.sha256Hex(file + key("")).substring(0, 32) + "." + name);
  }

  /** Keeps what other syncs with the same sandbox have saved meanwhile. */
  void save() throws IOException {
    if (changed.isEmpty()) {
      return;
    }
    Path lock = Files.createDirectories(folder()).resolveSibling("sync.lock");
    synchronized (Baseline.class) { // A file's lock is the whole process's.
      try (FileChannel channel =
              FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
          FileLock _ = channel.lock()) {
        Map<String, Mark> merged = read(file);
        changed.forEach(key -> merged.compute(key, (_, _) -> marks.get(key)));
        write(merged, file);
        forgetOld();
      }
    }
  }

  private static void write(Map<String, Mark> marks, Path file) throws IOException {
    Path draft = Files.createTempFile(folder(), "draft", "");
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
      out.writeInt(FORMAT);
      out.writeInt(marks.size());
      for (Map.Entry<String, Mark> each : marks.entrySet()) {
        Mark mark = each.getValue();
        out.writeUTF(each.getKey());
        out.writeUTF(mark.digest());
        out.writeLong(mark.size());
        out.writeInt(mark.localMode());
        out.writeLong(mark.localNanos());
        out.writeInt(mark.remoteMode());
        out.writeLong(mark.remoteMs());
      }
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private String key(String name) {
    return remotePrefix + name + localPrefix + name;
  }

  private static void forgetOld() throws IOException {
    long limit = Instant.now().minus(KEEP).toEpochMilli();
    try (DirectoryStream<Path> all = Files.newDirectoryStream(folder(), Files::isRegularFile)) {
      for (Path each : all) {
        if (each.toFile().lastModified() < limit) {
          Files.deleteIfExists(each);
        }
      }
    }
  }
}
