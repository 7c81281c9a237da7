package dev.cubby.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.internal.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give the hosts of egress rules. Each command has its own for the mode. */
final class EgressOptions {
  static final String MODE =
      "Where it may connect: open, none or allowlist. Default: allowlist with --allow, else open.";

  @Option(
      names = "--allow",
      paramLabel = "HOST",
      split = ",",
      description =
          "Only to this: a name, *.name, address or range, with an optional :port. Repeatable.")
  List<String> allow = new ArrayList<>();

  @Option(
      names = "--deny",
      paramLabel = "HOST",
      split = ",",
      description = "Never to this. Repeatable.")
  List<String> deny = new ArrayList<>();

  /** Null if none was given. */
  @Nullable EgressRules rules(EgressRules.@Nullable Mode mode) {
    return mode == null && allow.isEmpty() && deny.isEmpty()
        ? null
        : new EgressRules(mode, allow.isEmpty() ? null : allow, deny);
  }

  static String describe(EgressRules rules) {
    List<String> allow = requireNonNullElse(rules.allow(), List.of());
    List<String> deny = requireNonNullElse(rules.deny(), List.of());
    return Json.name(requireNonNull(rules.mode()))
        + (allow.isEmpty() ? "" : ": " + String.join(", ", allow))
        + (deny.isEmpty() ? "" : "; deny " + String.join(", ", deny));
  }
}
