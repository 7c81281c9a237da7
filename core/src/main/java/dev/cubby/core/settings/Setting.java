package dev.cubby.core.settings;

import java.util.Locale;
import java.util.function.Function;

/**
 * One thing that the owner can set.
 *
 * @param key its name in the settings file; {@link #variable} is its name in the environment
 * @param standard its default, as the owner would type it
 * @param parser throws {@link IllegalArgumentException} saying what is expected
 */
public record Setting<T>(String key, String standard, Function<String, T> parser, String help) {
  public String variable() {
    return "CUBBY_" + key.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }
}
