package dev.cubby.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * How to build an image: a bash script that writes its layer to standard output.
 *
 * @param files the text of the script and of what it reads, by file name
 * @param base that of the layer below, which the script finds as {@code base.tar}
 */
record Recipe(String name, String script, Map<String, String> files, @Nullable Recipe base) {
  /** From this package's resources. */
  static Recipe load(String name, @Nullable Recipe base, String script, String... others) {
    return new Recipe(
        name,
        script,
        Stream.concat(Stream.of(script), Stream.of(others))
            .collect(Collectors.toUnmodifiableMap(file -> file, Recipe::resource)),
        base);
  }

  /** Changes when any of the files does, or its base. */
  String id() {
    String all = new TreeMap<>(files) + (base == null ? "" : base.id());
    return name + "-" + DigestUtils.sha256Hex(all).substring(0, 16);
  }

  /** The name of its layer's file in a cache. */
  String layer() {
    return id() + ".tar.zst";
  }

  private static String resource(String name) {
    try (InputStream input = requireNonNull(Recipe.class.getResourceAsStream(name), name)) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
