package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.TreeEntry;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Lists a tree, with the digest of each file if its content comes. */
final class Surveyor implements SocketTrees.Reader<RuntimeException> {
  private static final int MAX_NAME_BYTES = 8 << 20;

  private final List<TreeEntry> entries = new ArrayList<>();
  private final MessageDigest digest = DigestUtils.getSha256Digest();
  private final boolean digests;
  private @Nullable Entry open;
  private int nameBytes;

  Surveyor(boolean digests) {
    this.digests = digests;
  }

  @Override
  public void entry(Entry entry) {
    nameBytes += entry.name().length() + entry.link().length();
    if (nameBytes > MAX_NAME_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The files' names take more than %s.".formatted(Texts.bytes(MAX_NAME_BYTES)),
          "Name a smaller folder, or leave some out.");
    }
    closeEntry();
    open = entry;
  }

  @Override
  public void content(byte[] bytes) {
    digest.update(bytes);
  }

  List<TreeEntry> finish() {
    closeEntry();
    return entries;
  }

  private void closeEntry() {
    if (open != null) {
      entries.add(
          new TreeEntry(
              text(open.name()),
              open.type(),
              open.mode(),
              open.contentBytes(),
              open.modifiedAt().toEpochMilli(),
              open.kind() == Entry.SYMLINK ? text(open.link()) : null,
              digests && open.kind() == Entry.FILE
                  ? HexFormat.of().formatHex(digest.digest())
                  : null));
    }
  }

  private static String text(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }
}
