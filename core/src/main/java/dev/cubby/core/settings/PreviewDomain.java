package dev.cubby.core.settings;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The wildcard domain of previews, as the owner typed it.
 *
 * @param scheme null to follow the public URL, in its port too
 * @param port -1 if none was typed
 */
public record PreviewDomain(@Nullable String scheme, String name, int port) {
  private static final Pattern FORM =
      Pattern.compile(
          "(?:(https?)://)?(?:\\*?\\.)?((?:[a-z0-9-]{1,63}\\.){0,20}[a-z][a-z0-9-]{0,62})\\.?(?::(\\d{1,5}))?/?");

  static Optional<PreviewDomain> parse(String text) {
    if (text.isEmpty()) {
      return Optional.empty();
    }
    Matcher domain = FORM.matcher(text.toLowerCase(Locale.ROOT));
    if (!domain.matches()) {
      throw new IllegalArgumentException(
          "a domain such as preview.example.com, or a URL such as"
              + " https://preview.example.com:8443");
    }
    return Optional.of(
        new PreviewDomain(
            domain.group(1),
            domain.group(2),
            domain.group(3) == null ? -1 : Integer.parseInt(domain.group(3))));
  }
}
