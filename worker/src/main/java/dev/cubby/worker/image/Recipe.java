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

/**
 * How to build an image: a bash script that writes its layer to standard output.
 *
 * @param files the text of the script and of what it reads, by file name
 */
record Recipe(String name, String script, Map<String, String> files) {
  /** From this package's resources. */
  static Recipe load(String name, String script, String... others) {
    return new Recipe(
        name,
        script,
        Stream.concat(Stream.of(script), Stream.of(others))
            .collect(Collectors.toUnmodifiableMap(file -> file, Recipe::resource)));
  }

  /** Changes when any of the files does. */
  String id() {
    return name + "-" + DigestUtils.sha256Hex(new TreeMap<>(files).toString()).substring(0, 16);
  }

  private static String resource(String name) {
    try (InputStream input = requireNonNull(Recipe.class.getResourceAsStream(name), name)) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
