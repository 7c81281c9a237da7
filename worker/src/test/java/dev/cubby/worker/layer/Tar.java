package dev.cubby.worker.layer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Writes layers, including ones that no honest tool would. */
public final class Tar {
  public static final FileTime TIME = FileTime.from(Instant.parse("2020-02-03T04:05:06Z"));

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes, UTF_8.name());
  private final Map<String, String> xattrs = new HashMap<>();
  private int uid;
  private int gid;

  public Tar() {
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
  }

  public Tar owner(int uid, int gid) {
    this.uid = uid;
    this.gid = gid;
    return this;
  }

  /** For the next entry only. */
  public Tar xattr(String key, String value) {
    xattrs.put("SCHILY.xattr." + key, value);
    return this;
  }

  public Tar file(String name, int mode, String text) throws IOException {
    return entry(name, TarConstants.LF_NORMAL, mode, "", text);
  }

  public Tar folder(String name, int mode) throws IOException {
    return entry(name + "/", TarConstants.LF_DIR, mode, "", "");
  }

  public Tar symbolicLink(String name, Object target) throws IOException {
    return entry(name, TarConstants.LF_SYMLINK, 0777, target.toString(), "");
  }

  public Tar hardLink(String name, Object existing) throws IOException {
    return entry(name, TarConstants.LF_LINK, 04777, existing.toString(), "");
  }

  public Tar special(String name, byte type) throws IOException {
    return entry(name, type, 0640, "", "");
  }

  public byte[] bytes() throws IOException {
    tar.close();
    return bytes.toByteArray();
  }

  public static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream output = new GZIPOutputStream(zipped)) {
      output.write(bytes);
    }
    return zipped.toByteArray();
  }

  private Tar entry(String name, byte type, int mode, String link, String text) throws IOException {
    byte[] content = text.getBytes(UTF_8);
    TarArchiveEntry entry = new TarArchiveEntry(name, type, true);
    entry.setMode(mode);
    entry.setIds(uid, gid);
    entry.setLastModifiedTime(TIME);
    entry.setLinkName(link);
    entry.setSize(content.length);
    xattrs.forEach(entry::addPaxHeader);
    xattrs.clear();
    tar.putArchiveEntry(entry);
    tar.write(content);
    tar.closeArchiveEntry();
    return this;
  }
}
