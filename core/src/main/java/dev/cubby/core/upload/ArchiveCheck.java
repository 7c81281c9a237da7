package dev.cubby.core.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.guest.TarUnpacker;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;

/** Reads a tar archive to its end, and refuses one that could not be unpacked whole. */
final class ArchiveCheck {
  private static final int MAX_ENTRIES = 200_000;
  private static final int MAX_LINKS = 20_000;
  private static final int MAX_DEPTH = 100;
  private static final int MAX_PATH_BYTES = 2048;
  private static final int MAX_NAME_BYTES = 255;

  private final long maxBytes;
  private final byte[] piece = new byte[64 << 10];

  /** Hashes, so that long names take no more memory than short ones. */
  private final Set<Long> links = new HashSet<>();

  private int entries;
  private long bytes;

  private ArchiveCheck(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  static void run(InputStream tar, long maxBytes) throws IOException {
    TarUnpacker.read(tar, new ArchiveCheck(maxBytes)::check);
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private long check(TarArchiveEntry entry, InputStream content) throws IOException {
    byte[] name = place(entry.getName());
    boolean linksToLink = entry.isLink() && links.contains(hash(place(entry.getLinkName())));
    if (entry.isSymbolicLink() || linksToLink) {
      links.add(hash(name));
    }
    if (++entries > MAX_ENTRIES || links.size() > MAX_LINKS) {
      throw tooLarge("holds more than %,d entries or %,d links".formatted(MAX_ENTRIES, MAX_LINKS));
    }
    if (entry.isDirectory() && links.contains(hash(name))) {
      throw throughLink(entry.getName());
    }
    requireRoom(entry.getRealSize());
    for (int count = content.read(piece); count > 0; count = content.read(piece)) {
      requireRoom(count);
      bytes += count;
      Thread.yield(); // Inflating never blocks, so it would keep a carrier thread from other calls.
    }
    return entry.getRealSize();
  }

  /** The entry's path within the folder, once that is known to be safe. */
  private byte[] place(String typed) {
    byte[] path = TarUnpacker.relative(typed).getBytes(UTF_8);
    int depth = 0;
    for (int at = 0, start = 0; at < path.length; at++) {
      if (path[at] == '/') {
        if (links.contains(hash(Arrays.copyOf(path, at)))) {
          throw throughLink(typed);
        }
        start = at + 1;
        depth++;
      }
      if (at >= MAX_PATH_BYTES
          || at - start >= MAX_NAME_BYTES
          || depth > MAX_DEPTH
          || path[at] == 0) {
        throw CubbyException.invalid(
            "The archive holds %s, a path that cannot be made. Nothing was unpacked."
                .formatted(quotable(typed)),
            "Keep each name within %d bytes, and each path within %,d bytes and %d folders."
                .formatted(MAX_NAME_BYTES, MAX_PATH_BYTES, MAX_DEPTH));
      }
    }
    return path;
  }

  private void requireRoom(long more) {
    if (more > maxBytes - bytes) {
      throw tooLarge(
          "unpacks to more than %s, the most that this sandbox takes"
              .formatted(Texts.bytes(maxBytes)));
    }
  }

  private static long hash(byte[] path) {
    return MurmurHash3.hash128x64(path)[0];
  }

  private static CubbyException throughLink(String name) {
    return CubbyException.invalid(
        "The archive writes %s through a link of its own, which may leave the folder. Nothing was unpacked."
            .formatted(quotable(name)),
        "Make it anew, for example with: tar -C FOLDER -c .");
  }

  private static CubbyException tooLarge(String how) {
    return new CubbyException(
        ErrorCode.TOO_LARGE,
        "The archive %s. Nothing was unpacked.".formatted(how),
        "Leave out what can be made again, such as dependencies and build outputs.");
  }

  static String quotable(String name) {
    return Texts.abbreviate(name, 200).replaceAll("\\p{Cc}", "?");
  }
}
