package dev.cubby.core.oci;

import dev.cubby.core.call.BulkStream;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.tar.Compression;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** An image for this machine, whose description has been read and whose layers have not. */
public final class OciImage {
  private static final int MAX_LAYERS = 256;
  private static final int MAX_INDEX_DEPTH = 4;

  private final Source source;
  private final Config config;
  private final List<Descriptor> layers;
  private final List<ImageDigest> plainDigests;

  private OciImage(
      Source source, Config config, List<Descriptor> layers, List<ImageDigest> plainDigests) {
    this.source = source;
    this.config = config;
    this.layers = layers;
    this.plainDigests = plainDigests;
  }

  /** Follows any indexes down to the image for this machine. */
  public static OciImage resolve(Source source, Manifest top) throws IOException {
    Manifest manifest = top;
    for (int depth = 0; depth < MAX_INDEX_DEPTH && !manifest.manifests().isEmpty(); depth++) {
      manifest = manifest(source, manifest.runnable().getFirst());
    }
    Descriptor config = manifest.config();
    if (config == null) {
      throw noImage();
    }
    return of(source, config, manifest.layers());
  }

  static Manifest manifest(Source source, Descriptor descriptor) throws IOException {
    try (InputStream json = source.manifest(descriptor)) {
      return Manifest.parse(Documents.read("manifest", json));
    }
  }

  static OciImage of(Source source, Descriptor described, List<Descriptor> layers)
      throws IOException {
    if (layers.size() > MAX_LAYERS) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The image has more than %d layers.".formatted(MAX_LAYERS),
          "Build it with fewer.");
    }
    Config config;
    try (InputStream json = source.blob(described)) {
      config = Documents.parse("config", Documents.read("config", json), Config.class);
    }
    Platform platform = new Platform(config.os(), config.architecture(), null);
    Config.Root root = config.rootfs();
    if (root == null || layers.isEmpty()) {
      throw noImage();
    }
    if (!platform.runsHere()) {
      throw Manifest.foreign(platform.toString());
    }
    if (root.plainDigests().size() != layers.size()) {
      throw Documents.damaged(
          "The image has %s, and its config lists %d."
              .formatted(Texts.count(layers.size(), "layer"), root.plainDigests().size()));
    }
    return new OciImage(source, config, layers, root.plainDigests());
  }

  public Blueprint blueprint(List<ImageDigest> formerDigests) {
    return new Blueprint(
        IntStream.range(0, layers.size())
            .mapToObj(at -> new Blueprint.Layer(layers.get(at).size(), plainDigests.get(at)))
            .toList(),
        config.env(),
        config.user(),
        config.directory(),
        formerDigests);
  }

  public Map<String, String> labels() {
    return config.labels();
  }

  public int layerCount() {
    return layers.size();
  }

  /** The length of {@link #openLayers}. */
  public long bytes() {
    return layers.stream().mapToLong(Descriptor::size).sum();
  }

  /** The layers as they are stored, one after another, each fetched when it is reached. */
  public InputStream openLayers() {
    return new Chain();
  }

  /** The same image with only its first layer. */
  public OciImage base() {
    return new OciImage(source, config, layers.subList(0, 1), plainDigests.subList(0, 1));
  }

  /** One layer, decompressed. It throws in place of its end unless it is what the config says. */
  public InputStream openPlain(int layer) throws IOException {
    BufferedInputStream plain = new BufferedInputStream(decompress(layer));
    try {
      if (!Compression.isPlain(plain)) {
        throw Documents.damaged(
            "The digest %s is of compressed data, not of a layer."
                .formatted(plainDigests.get(layer)));
      }
      return plain;
    } catch (IOException | RuntimeException e) {
      plain.close();
      throw e;
    }
  }

  private InputStream decompress(int layer) throws IOException {
    ImageDigest expected = plainDigests.get(layer);
    InputStream stored = source.blob(layers.get(layer));
    if (layers.get(layer).digest().equals(expected)) {
      return stored;
    }
    MessageDigest hash = Digests.begin();
    return new ProxyInputStream(new DigestInputStream(Compression.plain(stored), hash)) {
      private boolean checked;

      @Override
      protected void afterRead(int count) {
        if (count < 0 && !checked && !Digests.finish(hash).equals(expected)) {
          throw Documents.damaged("A layer does not unpack to its digest, %s.".formatted(expected));
        }
        checked |= count < 0;
      }

      @Override
      protected void handleIOException(IOException e) {
        throw Documents.damaged("The layer %s is damaged or cut short.".formatted(expected));
      }
    };
  }

  private static CubbyException noImage() {
    return CubbyException.invalid(
        "That is not a container image with files in it.",
        "Use an image, not another kind of artifact such as a chart or a signature.");
  }

  private final class Chain extends BulkStream {
    private final Deque<Descriptor> waiting = new ArrayDeque<>(layers);
    private @Nullable InputStream current;

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      while (current != null || !waiting.isEmpty()) {
        if (current == null) {
          current = source.blob(waiting.remove());
        }
        int count = current.read(bytes, offset, length);
        if (count >= 0) {
          return count;
        }
        current.close();
        current = null;
      }
      return -1;
    }

    @Override
    public void close() throws IOException {
      if (current != null) {
        current.close();
      }
    }
  }
}
