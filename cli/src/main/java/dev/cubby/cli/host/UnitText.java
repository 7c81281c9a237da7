package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.text.Resource;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.text.StringSubstitutor;

/** The text of systemd's unit for the worker or the server. */
record UnitText(Installation installation, boolean system) {
  /** systemd passes over keys that begin with X-. */
  private static final String MARK = "X-CubbyData=";

  static String name(Role role) {
    return "cubby-" + role.label();
  }

  /** Whether a unit's text is that of the installation in this directory. */
  static boolean isFor(String unit, Path data) {
    return unit.lines().anyMatch(Predicate.isEqual(MARK + quote(data.toString())));
  }

  String of(Role role) {
    Map<String, String> values = new HashMap<>();
    values.put("name", name(role));
    values.put("role", role.label());
    values.put("data", quote(installation.data().toString()));
    values.put("jdk", quote(System.getProperty("java.home")));
    values.put("target", system ? "multi-user.target" : "default.target");
    values.put("invalid", Integer.toString(ErrorCode.INVALID.exitCode()));
    values.put("command", command(new Jvms(installation).service(role)));
    if (role == Role.WORKER) {
      values.put("order", "RequiresMountsFor=" + values.get("data"));
      values.put(
          "own",
          """
          # Sandboxes outlive the worker, in a cgroup of their own.
          KillMode=process
          Delegate=yes
          """);
    } else {
      values.put(
          "order",
          "Wants=%1$s.service\nAfter=%1$s.service network.target".formatted(name(Role.WORKER)));
      List<String> forget =
          List.of("rm", "-f", installation.data().resolve(DataDirectory.SERVER_URL).toString());
      values.put("own", "ExecStopPost=" + command(forget));
    }
    // A user's manager confines a unit by a user namespace, in which theirs could not be made.
    values.put(
        "confinement",
        system
            ? fill("confine-both.conf", values)
                + fill("confine-%s.conf".formatted(role.label()), values)
            : "");
    return fill("unit.service", values);
  }

  private static String command(List<String> words) {
    return words.stream()
        .map(word -> quote(word).replace("$", "$$"))
        .collect(Collectors.joining(" "));
  }

  /** See systemd.syntax(7). */
  private static String quote(String word) {
    if (word.chars().anyMatch(Character::isISOControl)) {
      throw CubbyException.invalid(
          "A unit cannot name a path that has a control character.",
          "Choose a directory with a plain name.");
    }
    return word.matches("[\\w=+,./-]+")
        ? word
        : '"' + word.replaceAll("[\\\\\"]", "\\\\$0").replace("%", "%%") + '"';
  }

  private static String fill(String resource, Map<String, String> values) {
    return new StringSubstitutor(values)
        .setDisableSubstitutionInValues(true)
        .replace(Resource.text(UnitText.class, resource));
  }
}
