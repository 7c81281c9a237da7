package dev.cubby.core.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.call.PieceStream;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.Iterator;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.jspecify.annotations.Nullable;

/** Translates a zip archive into a tar archive, a piece at a time. It judges no name. */
final class ZipAsTar extends PieceStream {
  private static final int MAX_LINK_BYTES = 4095;
  private static final Set<Integer> METHODS =
      Set.of(
          ZipMethod.STORED.getCode(),
          ZipMethod.DEFLATED.getCode(),
          ZipMethod.ENHANCED_DEFLATED.getCode());

  /** Where macOS puts the attributes of the other entries. */
  private static final String MAC_FOLDER = "__MACOSX/";

  private final ZipFile zip;
  private final Iterator<ZipArchiveEntry> entries;
  private final TarArchiveOutputStream tar = new TarArchiveOutputStream(pieces(), UTF_8.name());
  private final byte[] piece = new byte[64 << 10];
  private @Nullable Open open;

  private record Open(ZipArchiveEntry entry, CheckedInputStream content) {}

  ZipAsTar(ZipFile zip) {
    this.zip = zip;
    this.entries =
        Collections.list(zip.getEntries()).stream()
            .filter(entry -> !name(entry).startsWith(MAC_FOLDER))
            .iterator();
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
  }

  @Override
  protected boolean produce() {
    try {
      if (open != null) {
        copyPiece(open);
      } else if (entries.hasNext()) {
        begin(entries.next());
      } else {
        tar.finish();
        return false;
      }
      return true;
    } catch (IOException | RuntimeException e) {
      throw Zip.failure(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (open != null) {
      open.content().close();
      open = null;
    }
  }

  private void begin(ZipArchiveEntry entry) throws IOException {
    String name = name(entry);
    if (entry.getGeneralPurposeBit().usesEncryption() || !METHODS.contains(entry.getMethod())) {
      throw CubbyException.invalid(
          "%s in the zip archive has a password, or a rare kind of compression. Nothing was unpacked."
              .formatted(ArchiveCheck.quotable(name)),
          "Make a plain zip or tar.gz archive.");
    }
    CheckedInputStream content = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
    open = new Open(entry, content);
    TarArchiveEntry header;
    if (name.endsWith("/")) {
      header = new TarArchiveEntry(name, TarConstants.LF_DIR, true);
    } else if (entry.isUnixSymlink()) {
      header = new TarArchiveEntry(name, TarConstants.LF_SYMLINK, true);
      header.setLinkName(new String(content.readNBytes(MAX_LINK_BYTES), UTF_8));
    } else {
      header = new TarArchiveEntry(name, TarConstants.LF_NORMAL, true);
      header.setSize(entry.getSize());
    }
    if ((entry.getUnixMode() & 0777) != 0) {
      header.setMode(entry.getUnixMode() & 0777);
    }
    header.setModTime(Math.max(entry.getTime(), 0));
    tar.putArchiveEntry(header);
  }

  /** The tar stream refuses content that is longer or shorter than was declared. */
  private void copyPiece(Open current) throws IOException {
    int count = current.content().read(piece);
    if (count >= 0) {
      tar.write(piece, 0, count);
    } else if (current.content().getChecksum().getValue() == current.entry().getCrc()) {
      tar.closeArchiveEntry();
      close();
    } else {
      throw new IOException("An entry has the wrong checksum");
    }
  }

  /** Many programs write UTF-8 without saying so. Windows writes its old code page, or \ for /. */
  private static String name(ZipArchiveEntry entry) {
    String name;
    try {
      name = UTF_8.newDecoder().decode(ByteBuffer.wrap(entry.getRawName())).toString();
    } catch (CharacterCodingException _) {
      name = new String(entry.getRawName(), Charset.forName("IBM437"));
    }
    return entry.getPlatform() == ZipArchiveEntry.PLATFORM_UNIX ? name : name.replace('\\', '/');
  }
}
