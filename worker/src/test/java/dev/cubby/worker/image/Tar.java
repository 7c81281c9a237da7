package dev.cubby.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Writes layers, including ones that no honest tool would. */
final class Tar {
  static final FileTime TIME = FileTime.from(Instant.parse("2020-02-03T04:05:06Z"));

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes, UTF_8.name());
  private int uid;
  private int gid;

  Tar() {
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
  }

  Tar owner(int uid, int gid) {
    this.uid = uid;
    this.gid = gid;
    return this;
  }

  Tar file(String name, int mode, String text) throws IOException {
    return entry(name, TarConstants.LF_NORMAL, mode, "", text);
  }

  Tar folder(String name, int mode) throws IOException {
    return entry(name + "/", TarConstants.LF_DIR, mode, "", "");
  }

  Tar symbolicLink(String name, Object target) throws IOException {
    return entry(name, TarConstants.LF_SYMLINK, 0777, target.toString(), "");
  }

  Tar hardLink(String name, Object existing) throws IOException {
    return entry(name, TarConstants.LF_LINK, 04777, existing.toString(), "");
  }

  Tar special(String name, byte type) throws IOException {
    return entry(name, type, 0640, "", "");
  }

  byte[] bytes() throws IOException {
    tar.close();
    return bytes.toByteArray();
  }

  private Tar entry(String name, byte type, int mode, String link, String text) throws IOException {
    byte[] content = text.getBytes(UTF_8);
    TarArchiveEntry entry = new TarArchiveEntry(name, type, true);
    entry.setMode(mode);
    entry.setIds(uid, gid);
    entry.setLastModifiedTime(TIME);
    entry.setLinkName(link);
    entry.setSize(content.length);
    tar.putArchiveEntry(entry);
    tar.write(content);
    tar.closeArchiveEntry();
    return this;
  }
}
