package dev.cubby.core.egress;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The egress rules of a sandbox and of its project. A destination must pass both, and then the
 * {@link EgressPolicy}. It looks nothing up.
 */
public final class Fence {
  private static final int MAX_ENTRIES = 200;

  private final List<Layer> layers;

  /** One set of rules, with each entry by its text. */
  private record Layer(
      String owner,
      String remedy,
      EgressRules.Mode mode,
      Map<String, Rule> allow,
      Map<String, Rule> deny) {
    static Layer of(String owner, String remedy, EgressRules rules) {
      return new Layer(
          owner,
          remedy,
          requireNonNull(rules.mode()),
          parse("allow", rules.allow()),
          parse("deny", rules.deny()));
    }

    Optional<String> refusal(Predicate<Rule> allows, Predicate<Rule> denies) {
      return deny.entrySet().stream()
          .filter(entry -> denies.test(entry.getValue()))
          .findFirst()
          .map(entry -> "the %s's egress rules deny %s.".formatted(owner, entry.getKey()))
          .or(() ->
              switch (mode) {
                case OPEN -> Optional.empty();
                case NONE -> Optional.of("the %s's egress mode is none.".formatted(owner));
                case ALLOWLIST ->
                    allow.values().stream().anyMatch(allows)
                        ? Optional.empty()
                        : Optional.of("it is not on the %s's egress allowlist.".formatted(owner));
              })
          .map(reason -> reason + " " + remedy);
    }
  }

  /** Both sets have been through {@link #check}. */
  public Fence(Egress rules) {
    layers =
        List.of(
            Layer.of("project", "An admin can change that with: cubby egress set", rules.project()),
            Layer.of(
                "sandbox",
                "Its egress can be changed with: cubby egress set SANDBOX",
                rules.sandbox()));
  }

  /** The rules in one spelling, with every field. Throws {@code INVALID} naming a bad entry. */
  public static EgressRules check(EgressRules typed) {
    List<String> allow = List.copyOf(parse("allow", typed.allow()).keySet());
    EgressRules.Mode mode =
        requireNonNullElse(
            typed.mode(),
            typed.allow() == null ? EgressRules.Mode.OPEN : EgressRules.Mode.ALLOWLIST);
    if (mode != EgressRules.Mode.ALLOWLIST && !allow.isEmpty()) {
      throw CubbyException.invalid(
          "allow would have no effect with the egress mode %s.".formatted(Json.name(mode)),
          "Use the mode allowlist, or leave out allow. Only the owner opens private addresses, with"
              + " an environment or egress.allow-private.");
    }
    return new EgressRules(mode, allow, List.copyOf(parse("deny", typed.deny()).keySet()));
  }

  /** For people, of rules that have been through {@link #check}. */
  public static String describe(EgressRules rules) {
    List<String> allow = requireNonNull(rules.allow());
    List<String> deny = requireNonNull(rules.deny());
    return "Egress %s%s%s"
        .formatted(
            Json.name(requireNonNull(rules.mode())),
            allow.isEmpty() ? "" : ": " + String.join(", ", allow),
            deny.isEmpty() ? "" : "; deny " + String.join(", ", deny));
  }

  /** Why a name may not even be looked up: no port of it could be reached. */
  Optional<String> whyNotLookedUp(String name) {
    return refusal(rule -> rule.names(name), rule -> rule.names(name) && rule.port().isEmpty());
  }

  /**
   * Why a connection may not be made. A range allows only addresses that are dialled as such, or
   * any name would have to be looked up, and lookups would carry data out.
   *
   * @param addresses those behind a name, as far as they are known
   */
  Optional<String> whyNot(Destination destination, List<InetAddress> addresses) {
    return refusal(
        rule -> rule.covers(destination),
        rule ->
            rule.covers(destination)
                || addresses.stream()
                    .anyMatch(address ->
                        rule.covers(destination, address)
                            || rule.covers(destination, AddressRanges.target(address))));
  }

  private Optional<String> refusal(Predicate<Rule> allows, Predicate<Rule> denies) {
    return layers.stream().flatMap(layer -> layer.refusal(allows, denies).stream()).findFirst();
  }

  private static Map<String, Rule> parse(String field, @Nullable List<String> typed) {
    List<String> entries = requireNonNullElse(typed, List.of());
    if (entries.size() > MAX_ENTRIES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "%s has more than %d entries.".formatted(field, MAX_ENTRIES),
          "Use wildcards or ranges.");
    }
    Map<String, Rule> rules = new LinkedHashMap<>();
    for (String entry : entries) {
      String text = entry.strip().toLowerCase(Locale.ROOT);
      rules.put(
          text,
          Rule.parse(text)
              .orElseThrow(() ->
                  CubbyException.invalid(
                      "%s cannot hold \"%s\".".formatted(field, Texts.abbreviate(entry, 100)),
                      "Write a name with no scheme or path (github.com, *.npmjs.org), an address or"
                          + " a range (203.0.113.0/24), each with an optional :port. For"
                          + " everything, choose a mode.")));
    }
    return rules;
  }
}
