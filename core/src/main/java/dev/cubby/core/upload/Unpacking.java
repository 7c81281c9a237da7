package dev.cubby.core.upload;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.call.Budget;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Written;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;

/**
 * Unpacks an uploaded archive. It is held on the server and read through once before the sandbox
 * sees any of it, so one that is cut short, damaged, unsafe or too large changes nothing.
 */
final class Unpacking {
  private static final int TELLING_BYTES = 512;

  private final Blobs blobs;
  private final Budget zipDirectories;
  private final long maxDirectoryBytes;

  /** Takes a tar archive, gzipped or not. */
  interface Target {
    Written write(InputStream tar) throws IOException;
  }

  Unpacking(Settings settings, Blobs blobs) {
    this.blobs = blobs;
    this.zipDirectories = new Budget("zip archives", settings);
    this.maxDirectoryBytes = settings.get(Settings.SERVER_HEAP) / 64;
  }

  /** {@code maxBytes} bounds the content once it is unpacked. */
  Written unpack(InputStream upload, long maxBytes, Target target) throws IOException {
    byte[] head = upload.readNBytes(TELLING_BYTES);
    boolean zip = ZipArchiveInputStream.matches(head, head.length);
    if (!zip
        && !GzipCompressorInputStream.matches(head, head.length)
        && !TarArchiveInputStream.matches(head, head.length)) {
      throw CubbyException.invalid(
          "The upload was to be unpacked, but it is not a zip, tar or tar.gz archive.",
          "Send one of those. To store a file as it is, send it with a name that is no archive's,"
              + " as curl -T does.");
    }
    try (FileChannel file =
        blobs.spool(out -> {
          out.write(head);
          upload.transferTo(out);
        })) {
      return zip ? unpackZip(file, maxBytes, target) : unpackTar(file, maxBytes, target);
    }
  }

  private static Written unpackTar(FileChannel file, long maxBytes, Target target)
      throws IOException {
    ArchiveCheck.run(fromStart(file), maxBytes);
    return target.write(fromStart(file));
  }

  private Written unpackZip(FileChannel file, long maxBytes, Target target) throws IOException {
    try (Budget.Share memory = zipDirectories.share();
        Zip zip = Zip.open(file, maxDirectoryBytes, memory)) {
      try (InputStream tar = zip.asTar()) {
        ArchiveCheck.run(tar, maxBytes);
      }
      try (InputStream tar = zip.asTar()) {
        return target.write(tar);
      }
    }
  }

  private static InputStream fromStart(FileChannel file) throws IOException {
    return CloseShieldInputStream.wrap(Channels.newInputStream(file.position(0)));
  }
}
