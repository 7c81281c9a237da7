package dev.cubby.core.artifact;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLConnection;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks and guesses the types of artifacts. A type ends up in a header, so its form is strict. */
final class MediaTypes {
  private static final String WORD = "[a-z0-9][\\w.+-]*";
  private static final Pattern FORM =
      Pattern.compile("%1$s/%1$s(?: *; *%1$s=%1$s)*".formatted(WORD));
  private static final int TELLING_BYTES = 4096;

  private MediaTypes() {}

  /** Blank counts as none. */
  static @Nullable String check(@Nullable String typed) {
    String label = Texts.label("type", typed, 200);
    String type = label == null ? null : label.toLowerCase(Locale.ROOT);
    if (type != null && !FORM.matcher(type).matches()) {
      throw CubbyException.invalid(
          "type is not a media type.", "Write one such as text/csv, or leave it out for a guess.");
    }
    return type;
  }

  /** By the name's ending, or else by the first bytes. */
  static String guess(String name, InputStream content) throws IOException {
    // The JDK takes the name for a URL, in which # and ? would end it.
    String byName = URLConnection.guessContentTypeFromName(name.replaceAll("[#?]", "_"));
    if (byName != null) {
      return byName;
    }
    byte[] head = content.readNBytes(TELLING_BYTES);
    boolean binary = IntStream.range(0, head.length).anyMatch(at -> head[at] == 0);
    return Picture.Format.of(head)
        .map(Picture.Format::type)
        .orElse(binary ? "application/octet-stream" : "text/plain");
  }
}
