package dev.cubby.core.oci;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the images in what {@code docker save} writes, or in an OCI archive. */
public final class Archive implements Source {
  static final String DOCKER_LIST = "manifest.json";
  static final String OCI_INDEX = "index.json";
  static final String BLOBS = "blobs/sha256/";
  static final String FULL_NAME = "io.containerd.image.name";
  static final String SHORT_NAME = "org.opencontainers.image.ref.name";

  private static final int MAX_IMAGES = 100;
  private static final Pattern NAMED_BY_DIGEST =
      Pattern.compile(BLOBS + "([0-9a-f]{64})|([0-9a-f]{64})\\.json");

  /** One image, with the names that it was saved under. It is read only when it is asked for. */
  public record Item(List<String> names, Opener opener) {
    /** Valid while the spool is open. */
    public OciImage open() throws IOException {
      return opener.open();
    }
  }

  /** Reads an image's description. */
  public interface Opener {
    OciImage open() throws IOException;
  }

  /** An entry of Docker's list, which has paths in place of descriptors. */
  record Saved(
      @JsonProperty("Config") String config,
      @JsonProperty("RepoTags") List<String> names,
      @JsonProperty("Layers") List<String> layers) {
    Saved {
      requireNonNull(config);
      names = Documents.listed(names);
      layers = Documents.listed(layers);
    }
  }

  private final Spool spool;
  private final Map<ImageDigest, Spool.Entry> listed = new HashMap<>();

  private Archive(Spool spool) {
    this.spool = spool;
  }

  /** Reads all of {@code tar} into an empty spool, and returns at least one image. */
  public static List<Item> read(InputStream tar, Spool spool) throws IOException {
    spool.fill(tar);
    List<Item> items = new Archive(spool).items();
    if (items.isEmpty()) {
      throw CubbyException.invalid(
          "The archive holds no image: it has no manifest.json or index.json that lists one.",
          "Make it with docker save (not docker export), or as an OCI archive.");
    }
    if (items.size() > MAX_IMAGES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The archive holds more than %d images.".formatted(MAX_IMAGES),
          "Save fewer in one archive.");
    }
    return items;
  }

  @Override
  public InputStream blob(Descriptor blob) {
    Spool.Entry entry =
        Optional.ofNullable(listed.get(blob.digest()))
            .orElseGet(() -> entry(BLOBS + blob.digest().hex()));
    blob.require(entry.digest(), entry.size());
    return spool.open(entry);
  }

  /** Docker writes both lists since version 25, and its own has only the platform that it saved. */
  private List<Item> items() throws IOException {
    if (spool.find(DOCKER_LIST).isPresent()) {
      List<Item> items = new ArrayList<>();
      for (Saved saved : Documents.parse(DOCKER_LIST, document(DOCKER_LIST), Saved[].class)) {
        if (saved != null) {
          items.add(new Item(saved.names(), () -> open(saved)));
        }
      }
      return items;
    }
    return spool.find(OCI_INDEX).isPresent()
        ? indexed(Manifest.parse(document(OCI_INDEX)))
        : List.of();
  }

  private OciImage open(Saved saved) throws IOException {
    return OciImage.of(
        this, describe(saved.config()), saved.layers().stream().map(this::describe).toList());
  }

  /** Entries that share a name, or have none, are one image's platforms. */
  private List<Item> indexed(Manifest index) {
    Map<Object, Item> items = new LinkedHashMap<>();
    for (Descriptor entry : index.manifests().isEmpty() ? index.manifests() : index.runnable()) {
      List<String> names = name(entry).stream().toList();
      items.putIfAbsent(
          names.isEmpty() && entry.platform() == null ? entry.digest() : names,
          new Item(names, () -> OciImage.resolve(this, OciImage.manifest(this, entry))));
    }
    return List.copyOf(items.values());
  }

  /** OCI's own annotation often holds only a tag, which is no name. */
  private static Optional<String> name(Descriptor entry) {
    Map<String, String> annotations = Optional.ofNullable(entry.annotations()).orElse(Map.of());
    return Optional.ofNullable(annotations.get(FULL_NAME))
        .or(() ->
            Optional.ofNullable(annotations.get(SHORT_NAME))
                .filter(name -> name.contains("/") || name.contains(":")));
  }

  private Descriptor describe(String path) {
    Spool.Entry entry = entry(path);
    Matcher named = NAMED_BY_DIGEST.matcher(path);
    ImageDigest digest =
        named.matches()
            ? new ImageDigest("sha256:" + named.group(named.group(1) == null ? 2 : 1))
            : entry.digest();
    Descriptor descriptor = new Descriptor(null, digest, entry.size());
    descriptor.require(entry.digest(), entry.size());
    listed.put(digest, entry);
    return descriptor;
  }

  private byte[] document(String path) throws IOException {
    try (InputStream json = spool.open(entry(path))) {
      return Documents.read(path, json);
    }
  }

  private Spool.Entry entry(String path) {
    return spool
        .find(path)
        .orElseThrow(() ->
            Documents.damaged(
                "The archive lacks %s, so it may be cut short."
                    .formatted(Texts.abbreviate(path, 100))));
  }
}
