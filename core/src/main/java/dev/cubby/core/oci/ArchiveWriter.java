package dev.cubby.core.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Image;
import dev.cubby.sdk.internal.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.commons.io.output.CountingOutputStream;

/**
 * Writes one image as an OCI archive that {@code docker load} reads too. Each layer is produced
 * twice, first to learn its digest, so that an export needs no space on the server.
 */
public final class ArchiveWriter {
  private static final String CONFIG = "application/vnd.oci.image.config.v1+json";
  private static final String LAYER = "application/vnd.oci.image.layer.v1.tar";
  private static final int BUFFER_BYTES = 256 << 10;

  /** Writes a plain tar, with the same bytes each time. */
  public interface Layer<T> {
    T writeTo(OutputStream tar) throws IOException;
  }

  private final List<Descriptor> layers = new ArrayList<>();
  private final Map<Descriptor, Layer<?>> contents = new LinkedHashMap<>();

  /** Measures the next layer, and returns what it did. */
  public <T> T add(Layer<T> layer) throws IOException {
    MessageDigest hash = Digests.begin();
    CountingOutputStream counter =
        new CountingOutputStream(new DigestOutputStream(OutputStream.nullOutputStream(), hash));
    T result = layer.writeTo(counter);
    Descriptor descriptor = new Descriptor(LAYER, Digests.finish(hash), counter.getByteCount());
    layers.add(descriptor);
    contents.put(descriptor, layer);
    return result;
  }

  /** Takes the variables, user and directory of {@code settings}. Leaves {@code out} open. */
  public void write(Reference name, Image settings, Map<String, String> labels, OutputStream out)
      throws IOException {
    // Never closed: that would end an archive whose layer has failed.
    BufferedOutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES);
    TarArchiveOutputStream tar = new TarArchiveOutputStream(buffered, UTF_8.name());
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    file(tar, "oci-layout", Map.of("imageLayoutVersion", "1.0.0"));
    Descriptor config = blob(tar, CONFIG, config(settings, labels));
    Descriptor manifest =
        blob(tar, Manifest.IMAGE, new Manifest(2, Manifest.IMAGE, config, layers, List.of()));
    file(tar, Archive.OCI_INDEX, index(manifest, name));
    file(
        tar,
        Archive.DOCKER_LIST,
        List.of(
            new Archive.Saved(
                path(config),
                List.of(name.toString()),
                layers.stream().map(ArchiveWriter::path).toList())));
    for (Map.Entry<Descriptor, Layer<?>> layer : contents.entrySet()) {
      begin(tar, path(layer.getKey()), layer.getKey().size());
      layer.getValue().writeTo(CloseShieldOutputStream.wrap(tar));
      tar.closeArchiveEntry();
    }
    tar.finish();
    buffered.flush();
  }

  private Config config(Image settings, Map<String, String> labels) {
    List<String> env =
        settings.env().entrySet().stream()
            .map(variable -> variable.getKey() + "=" + variable.getValue())
            .sorted()
            .toList();
    List<ImageDigest> digests = layers.stream().map(Descriptor::digest).toList();
    return new Config(
        Platform.HERE.os(),
        Platform.HERE.architecture(),
        new Config.Execution(
            env, settings.user(), settings.directory(), List.of("/bin/sh"), labels),
        new Config.Root("layers", digests));
  }

  private static Manifest index(Descriptor manifest, Reference name) {
    Map<String, String> annotations =
        Map.of(
            Archive.FULL_NAME,
            "%s/%s:%s".formatted(name.registry(), name.repository(), name.version()),
            Archive.SHORT_NAME,
            name.version());
    Descriptor entry =
        new Descriptor(
            Manifest.IMAGE, manifest.digest(), manifest.size(), Platform.HERE, annotations);
    return new Manifest(2, Manifest.INDEX, null, List.of(), List.of(entry));
  }

  private static Descriptor blob(TarArchiveOutputStream tar, String mediaType, Object document)
      throws IOException {
    byte[] json = Json.MAPPER.writeValueAsBytes(document);
    Descriptor descriptor = new Descriptor(mediaType, Digests.of(json), json.length);
    file(tar, path(descriptor), document);
    return descriptor;
  }

  private static void file(TarArchiveOutputStream tar, String path, Object document)
      throws IOException {
    byte[] json = Json.MAPPER.writeValueAsBytes(document);
    begin(tar, path, json.length);
    tar.write(json);
    tar.closeArchiveEntry();
  }

  private static void begin(TarArchiveOutputStream tar, String path, long size) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(path);
    entry.setSize(size);
    entry.setLastModifiedTime(FileTime.fromMillis(0));
    tar.putArchiveEntry(entry);
  }

  private static String path(Descriptor blob) {
    return Archive.BLOBS + blob.digest().hex();
  }
}
