package dev.cubby.core.egress;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Host names, in the one spelling that the gateway compares and stores. */
final class Names {
  private static final int MAX_LENGTH = 253;

  // A number as the last label would make some resolvers read the name as an address.
  private static final Pattern FORM =
      Pattern.compile("(?:[\\w-]{1,63}\\.)*(?!(?:\\d+|0x[0-9a-f]*)$)[\\w-]{1,63}");

  private Names() {}

  /** In lower case and with no final dot; empty if the text is no host name. */
  static Optional<String> parse(String text) {
    String name = text.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    return name.length() <= MAX_LENGTH && FORM.matcher(name).matches()
        ? Optional.of(name)
        : Optional.empty();
  }
}
