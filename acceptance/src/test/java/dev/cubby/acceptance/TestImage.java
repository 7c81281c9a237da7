package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * An image with nothing but BusyBox, and its own user, directory, variable and PATH. It is written
 * without Cubby's own code for these formats.
 *
 * @param layers each a plain tar
 */
record TestImage(List<byte[]> layers, String architecture) {
  static final String OCI = "application/vnd.oci.image.manifest.v1+json";
  static final String OCI_INDEX = "application/vnd.oci.image.index.v1+json";
  static final String DOCKER = "application/vnd.docker.distribution.manifest.v2+json";
  static final String DOCKER_INDEX = "application/vnd.docker.distribution.manifest.list.v2+json";

  /** Its second layer deletes /etc/gone, and writes {@code mark} to /etc/mark. */
  static TestImage busybox(String mark) throws IOException {
    Tar base = new Tar().file("bin/busybox", Files.readAllBytes(Path.of("/bin/busybox")));
    for (String name :
        "sh id cat ls ln mkdir mkfifo chown chmod rm stat touch tty".split(" ", -1)) {
      base.link("bin/" + name, "busybox");
    }
    base.file("etc/passwd", "root:x:0:0::/root:/bin/sh\napp:x:1500:1500::/srv/app:/bin/sh\n")
        .file("etc/group", "root:x:0:\napp:x:1500:\n")
        .file("etc/gone", "");
    Tar top =
        new Tar()
            .file("etc/.wh.gone", "")
            .file("etc/mark", mark)
            .file("opt/x/bin/tool", "#!/bin/sh\necho tool\n")
            .folder("srv/app", 1500);
    return of(base.bytes()).plus(top.bytes());
  }

  static TestImage of(byte[] layer) {
    return new TestImage(List.of(layer), System.getProperty("os.arch").replace("aarch64", "arm64"));
  }

  TestImage plus(byte[] layer) {
    List<byte[]> all = new ArrayList<>(layers);
    all.add(layer);
    return new TestImage(all, architecture);
  }

  TestImage forAnotherMachine() {
    return new TestImage(layers.subList(0, 1), "s390x");
  }

  byte[] config() {
    return json(
        Map.of(
            "os",
            "linux",
            "architecture",
            architecture,
            "config",
            Map.of(
                "Env", List.of("PATH=/opt/x/bin:/bin", "V=a=b"),
                "User", "app",
                "WorkingDir", "/srv/app"),
            "rootfs",
            Map.of("type", "layers", "diff_ids", layers.stream().map(TestImage::digest).toList())));
  }

  /** The config, then the layers: gzip for Docker's family, zstd for OCI's. */
  List<byte[]> blobs(String family) {
    List<byte[]> blobs = new ArrayList<>(List.of(config()));
    layers.forEach(layer -> blobs.add(family.equals(OCI) ? Zstd.compress(layer) : gzip(layer)));
    return blobs;
  }

  byte[] manifest(String family) {
    boolean oci = family.equals(OCI);
    String configType =
        oci
            ? "application/vnd.oci.image.config.v1+json"
            : "application/vnd.docker.container.image.v1+json";
    String layerType =
        oci
            ? "application/vnd.oci.image.layer.v1.tar+zstd"
            : "application/vnd.docker.image.rootfs.diff.tar.gzip";
    return json(
        Map.of(
            "schemaVersion",
            2,
            "mediaType",
            family,
            "config",
            descriptor(configType, config()),
            "layers",
            blobs(family).stream().skip(1).map(blob -> descriptor(layerType, blob)).toList()));
  }

  /** As an index lists it. */
  Map<String, Object> entry(String family) {
    Map<String, Object> entry = descriptor(family, manifest(family));
    entry.put("platform", Map.of("os", "linux", "architecture", architecture));
    return entry;
  }

  static byte[] index(String mediaType, List<Map<String, Object>> entries) {
    return json(Map.of("schemaVersion", 2, "mediaType", mediaType, "manifests", entries));
  }

  /** With an index inside its index, as buildx writes it. */
  byte[] ociArchive(String name) throws IOException {
    Tar tar = new Tar().file("oci-layout", "{\"imageLayoutVersion\": \"1.0.0\"}");
    byte[] platforms = index(OCI_INDEX, List.of(forAnotherMachine().entry(OCI), entry(OCI)));
    List<byte[]> blobs = blobs(OCI);
    blobs.addAll(List.of(manifest(OCI), platforms));
    for (byte[] blob : blobs) {
      tar.file("./blobs/sha256/" + DigestUtils.sha256Hex(blob), blob);
    }
    Map<String, Object> entry = descriptor(OCI_INDEX, platforms);
    entry.put("annotations", Map.of("org.opencontainers.image.ref.name", name));
    return tar.file("index.json", index(OCI_INDEX, List.of(entry))).bytes();
  }

  /** As Docker saved images before version 25, with a link for a layer that it has written. */
  static byte[] oldDockerArchive(Map<String, TestImage> images) throws IOException {
    Tar tar = new Tar();
    Map<String, String> written = new LinkedHashMap<>();
    List<Object> list = new ArrayList<>();
    for (Map.Entry<String, TestImage> image : images.entrySet()) {
      List<String> paths = new ArrayList<>();
      for (byte[] layer : image.getValue().layers) {
        String path = "%d-%d/layer.tar".formatted(list.size(), paths.size());
        String earlier = written.putIfAbsent(digest(layer), path);
        tar = earlier == null ? tar.file(path, layer) : tar.link(path, "../" + earlier);
        paths.add(path);
      }
      String config = DigestUtils.sha256Hex(image.getValue().config()) + ".json";
      tar.file(config, image.getValue().config());
      list.add(Map.of("Config", config, "RepoTags", List.of(image.getKey()), "Layers", paths));
    }
    return tar.file("manifest.json", json(list)).bytes();
  }

  /** As Docker saves an image since version 25, less the index that it adds. */
  byte[] dockerArchive(String... names) throws IOException {
    Tar tar = new Tar();
    List<String> paths = new ArrayList<>();
    List<byte[]> blobs = new ArrayList<>(layers);
    blobs.add(config());
    for (byte[] blob : blobs) {
      paths.add("blobs/sha256/" + DigestUtils.sha256Hex(blob));
      tar.file(paths.getLast(), blob);
    }
    Object saved =
        Map.of("Config", paths.removeLast(), "RepoTags", List.of(names), "Layers", paths);
    return tar.file("manifest.json", json(List.of(saved))).bytes();
  }

  static String digest(byte[] content) {
    return "sha256:" + DigestUtils.sha256Hex(content);
  }

  static byte[] gzip(byte[] content) {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return zipped.toByteArray();
  }

  private static Map<String, Object> descriptor(String mediaType, byte[] content) {
    return new LinkedHashMap<>(
        Map.of("mediaType", mediaType, "digest", digest(content), "size", content.length));
  }

  private static byte[] json(Object value) {
    return Json.MAPPER.writeValueAsBytes(value);
  }

  /** Writes a tar archive in memory. */
  static final class Tar {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes);

    Tar file(String name, String text) throws IOException {
      return file(name, text.getBytes(UTF_8));
    }

    Tar file(String name, byte[] content) throws IOException {
      return add(new TarArchiveEntry(name), content);
    }

    Tar link(String name, String target) throws IOException {
      TarArchiveEntry entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
      entry.setLinkName(target);
      return add(entry, new byte[0]);
    }

    Tar folder(String name, int owner) throws IOException {
      TarArchiveEntry entry = new TarArchiveEntry(name + "/");
      entry.setIds(owner, owner);
      return add(entry, new byte[0]);
    }

    byte[] bytes() throws IOException {
      tar.close();
      return bytes.toByteArray();
    }

    private Tar add(TarArchiveEntry entry, byte[] content) throws IOException {
      entry.setMode(0755);
      entry.setSize(content.length);
      entry.setLastModifiedTime(FileTime.fromMillis(0));
      tar.putArchiveEntry(entry);
      tar.write(content);
      tar.closeArchiveEntry();
      return this;
    }
  }
}
