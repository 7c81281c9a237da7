package dev.cubby.core.toolchain;

import dev.cubby.core.call.Variables;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** A shell script that installs a toolchain. Its comments describe it and name its variables. */
record Recipe(String name, String script) {
  private static final Pattern VARIABLE =
      Pattern.compile("(?im)^\\h*#\\h*ENV:?\\h+([a-z_]\\w*)\\h*=(.*)$");

  private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");

  Recipe {
    script = script.replaceAll("\r\n?", "\n").strip();
  }

  String digest() {
    return DigestUtils.sha256Hex(script);
  }

  /** The first plain comment before any command. */
  Optional<String> description() {
    return script
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .takeWhile(line -> line.startsWith("#"))
        .filter(line -> !line.startsWith("#!") && !VARIABLE.matcher(line).matches())
        .map(line -> line.substring(1).strip())
        .filter(line -> !line.isEmpty())
        .findFirst();
  }

  /** An image's variables with this recipe's added, each of which may refer to earlier ones. */
  Map<String, String> addTo(Map<String, String> imageEnv) {
    Map<String, String> env = new HashMap<>(imageEnv);
    for (MatchResult line : VARIABLE.matcher(script).results().toList()) {
      String value = line.group(2).strip();
      Matcher quoted = QUOTED.matcher(value);
      env.put(line.group(1), Variables.expand(quoted.matches() ? quoted.group(2) : value, env));
      Variables.check(env); // After each, since a value can double from line to line.
    }
    return Map.copyOf(env);
  }
}
