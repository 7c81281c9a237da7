package dev.cubby.cli.host;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.image.ImageStore;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The format of a backup: a zip, each of whose entries is compressed and checked by zstd. Its
 * {@link Manifest} names the others.
 */
final class BackupFile {
  static final int FORMAT = 1;
  static final String MANIFEST = "backup.json";
  static final String STORE = "store.db";

  /**
   * @param store the version of the store's schema
   * @param files by their paths in the data directory
   * @param snapshots each after its base
   */
  record Manifest(
      int format,
      int store,
      Instant takenAt,
      List<String> files,
      List<BlobId> blobs,
      ImageStore.Catalog images,
      List<Layer<SnapshotId>> snapshots,
      List<Layer<DiskId>> disks) {
    String summary() {
      return "the store, %s, %s, %s and %s"
          .formatted(
              count(images.images(), "image"),
              count(disks, "disk"),
              count(snapshots, "snapshot"),
              count(blobs, "stored file"));
    }

    private static String count(List<?> things, String noun) {
      return "%,d %s%s".formatted(things.size(), noun, things.size() == 1 ? "" : "s");
    }
  }

  /** A snapshot or disk, as its changes over a snapshot or else over its image. */
  record Layer<T>(T id, ImageDigest image, @Nullable SnapshotId base) {}

  private record Versions(int format, int store) {}

  private BackupFile() {}

  static final class Writer implements Closeable {
    private final ZipOutputStream zip;

    Writer(OutputStream out) {
      zip = new ZipOutputStream(new BufferedOutputStream(out, 1 << 16));
      zip.setLevel(Deflater.NO_COMPRESSION);
    }

    void add(String name, IOConsumer<OutputStream> content) throws IOException {
      zip.putNextEntry(new ZipEntry(name + ".zst"));
      try (OutputStream entry =
          new ZstdOutputStreamNoFinalizer(CloseShieldOutputStream.wrap(zip)).setChecksum(true)) {
        content.accept(CloseShieldOutputStream.wrap(entry));
      }
      zip.closeEntry();
    }

    @Override
    public void close() throws IOException {
      zip.close();
    }
  }

  static final class Reader implements Closeable {
    private final Path path;
    private final ZipFile zip;

    Reader(Path path) throws IOException {
      this.path = path;
      if (!Files.isRegularFile(path)) {
        throw CubbyException.notFound(
            path + " is not a file.", "Name one that cubby backup wrote.");
      }
      try {
        this.zip = new ZipFile(path.toFile());
      } catch (ZipException e) {
        throw damaged();
      }
    }

    /** Throws {@code INVALID} for a backup that a newer Cubby made. */
    Manifest manifest() throws IOException {
      try (InputStream in = open(MANIFEST)) {
        JsonNode tree = Json.MAPPER.readTree(in);
        Versions versions = Json.MAPPER.treeToValue(tree, Versions.class);
        if (versions.format() > FORMAT || versions.store() > Store.VERSION) {
          throw CubbyException.invalid(
              path + " was made by a newer Cubby.", "Update Cubby, then run this again.");
        }
        return Json.MAPPER.treeToValue(tree, Manifest.class);
      } catch (JacksonException e) {
        throw damaged();
      }
    }

    /** Reads every entry, so that damage shows before anything is made. */
    void verify() {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        try (InputStream in = new ZstdInputStreamNoFinalizer(zip.getInputStream(entry))) {
          in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
          throw damaged();
        }
      }
    }

    void read(String name, IOConsumer<InputStream> use) throws IOException {
      try (InputStream in = open(name)) {
        use.accept(in);
      }
    }

    @Override
    public void close() throws IOException {
      zip.close();
    }

    CubbyException damaged() {
      return CubbyException.invalid(
          path + " is not a whole backup: it is cut short, damaged, or another kind of file.",
          "Copy it again, or use another backup.");
    }

    private InputStream open(String name) throws IOException {
      ZipEntry entry = zip.getEntry(name + ".zst");
      if (entry == null) {
        throw damaged();
      }
      return new ZstdInputStreamNoFinalizer(zip.getInputStream(entry));
    }
  }
}
