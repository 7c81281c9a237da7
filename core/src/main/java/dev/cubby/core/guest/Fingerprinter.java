package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/** Sums up a tree. Folders count only through what they hold, as in git. */
final class Fingerprinter implements SocketTrees.Reader<RuntimeException> {
  private static final int MAX_RECENT = 5;
  private static final int OWNER_EXECUTES = 0100;

  private final MessageDigest digest = DigestUtils.getSha256Digest();
  private final List<String> recentFiles = new ArrayList<>();
  private final List<String> recentFolders = new ArrayList<>();
  private final Instant since;

  Fingerprinter(Instant since) {
    this.since = since;
  }

  @Override
  public void entry(Entry entry) {
    List<String> recent = entry.kind() == Entry.FOLDER ? recentFolders : recentFiles;
    if (recent.size() < MAX_RECENT && !entry.modifiedAt().isBefore(since)) {
      recent.add(Failures.quotable(new String(entry.name().getBytes(ISO_8859_1), UTF_8)));
    }
    if (entry.kind() != Entry.FOLDER) {
      // No name holds a NUL, and the size says where the content ends: no two trees read alike.
      String header =
          String.join(
              "\0",
              Integer.toString(entry.kind()),
              entry.name(),
              entry.link(),
              Integer.toString(entry.mode() & OWNER_EXECUTES),
              Long.toString(entry.contentBytes()),
              "");
      digest.update(header.getBytes(ISO_8859_1));
    }
  }

  @Override
  public void content(byte[] bytes) {
    digest.update(bytes);
  }

  GuestTrees.Fingerprint finish() {
    return new GuestTrees.Fingerprint(
        HexFormat.of().formatHex(digest.digest()),
        List.copyOf(recentFiles.isEmpty() ? recentFolders : recentFiles));
  }
}
