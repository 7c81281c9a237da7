package dev.cubby.cli.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.ProducedStream;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.FileClient;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.apache.commons.io.IOUtils;

/** Sends files as one gzipped tar, and notes the digest of what was really sent. */
final class Parcel {
  private final Map<String, String> digests = new ConcurrentHashMap<>();

  /** Files get the time {@code at}, not their own, so that make and its kin see them as new. */
  static Map<String, String> send(
      FileClient target, String folder, Map<String, LocalFile> files, Instant at)
      throws IOException {
    Parcel parcel = new Parcel();
    try (ProducedStream tar = new ProducedStream(out -> parcel.pack(files, at, out))) {
      try {
        var _ = target.writeArchive(folder, tar);
      } catch (CubbyException e) {
        tar.throwIfFailed();
        throw e;
      }
    }
    return parcel.digests;
  }

  private void pack(Map<String, LocalFile> files, Instant at, OutputStream target)
      throws IOException {
    GzipParameters quickly = new GzipParameters();
    quickly.setCompressionLevel(1);
    quickly.setBufferSize(64 << 10);
    GzipCompressorOutputStream gzip = new GzipCompressorOutputStream(target, quickly);
    OutputStream buffered = new BufferedOutputStream(gzip, 64 << 10);
    TarArchiveOutputStream tar = new TarArchiveOutputStream(buffered, UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    for (Map.Entry<String, LocalFile> each : files.entrySet()) {
      LocalFile file = each.getValue();
      TarArchiveEntry entry =
          new TarArchiveEntry(
              each.getKey(),
              file.link() == null ? TarConstants.LF_NORMAL : TarConstants.LF_SYMLINK);
      entry.setLinkName(requireNonNullElse(file.link(), ""));
      entry.setMode(file.mode());
      entry.setSize(file.size());
      entry.setModTime(FileTime.fromMillis(at.toEpochMilli()));
      tar.putArchiveEntry(entry);
      digests.put(each.getKey(), file.link() == null ? copy(file, tar) : file.digest());
      tar.closeArchiveEntry();
    }
    tar.finish();
    buffered.flush();
    gzip.finish();
  }

  private static String copy(LocalFile file, OutputStream tar) throws IOException {
    MessageDigest digest = DigestUtils.getSha256Digest();
    try (InputStream content =
        new DigestInputStream(Files.newInputStream(file.path(), NOFOLLOW_LINKS), digest)) {
      if (IOUtils.copyLarge(content, tar, 0, file.size()) != file.size() || content.read() >= 0) {
        throw new FileSystemException(
            file.path().toString(), null, "it changed while it was being sent");
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}
