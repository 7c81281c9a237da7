package dev.cubby.core.e2b;

import dev.cubby.core.egress.Fence;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.EgressRules;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox's network in E2B's terms, where all is open but {@code denyOut}, and {@code allowOut}
 * beats that.
 *
 * @param internet false closes all but {@code allowOut}; null if it was not said
 * @param isPublic whether its ports are open without the traffic token
 * @param hostMask the Host that its servers are sent, in which <code>${PORT}</code> is filled in
 */
public record Network(
    @Nullable Boolean internet,
    List<String> allowOut,
    List<String> denyOut,
    boolean isPublic,
    @Nullable String hostMask) {
  private static final Set<String> EVERYTHING = Set.of("0.0.0.0/0", "*");
  private static final Pattern NAME = Pattern.compile("[^:]*[a-zA-Z][^:]*");
  private static final Pattern AUTHORITY = Pattern.compile("[\\w.-]{1,253}(:\\d{1,5})?");

  /** With other rules for the way out. */
  Network withEgress(@Nullable Boolean open, List<String> allow, List<String> deny) {
    return new Network(open, allow, deny, isPublic, hostMask);
  }

  @Nullable String hostFor(int port) {
    return hostMask == null ? null : hostMask.replace("${PORT}", Integer.toString(port));
  }

  /** The same in Cubby's terms. Throws {@code INVALID} if those cannot say it. */
  EgressRules rules() {
    String host = hostFor(1);
    if (host != null && !AUTHORITY.matcher(host).matches()) {
      throw CubbyException.invalid(
          "maskRequestHost is no host's name.", "Write it like localhost:${PORT}.");
    }
    EgressRules allowed =
        Fence.check(
            new EgressRules(
                EgressRules.Mode.ALLOWLIST,
                allowOut.stream().filter(entry -> !EVERYTHING.contains(entry)).toList(),
                denyOut));
    if (allowOut.stream().anyMatch(EVERYTHING::contains)) {
      return EgressRules.OPEN;
    }
    if (Objects.equals(internet, false) || denyOut.stream().anyMatch(EVERYTHING::contains)) {
      return allowOut.isEmpty()
          ? EgressRules.NONE
          : new EgressRules(EgressRules.Mode.ALLOWLIST, allowed.allow(), List.of());
    }
    if (!allowOut.isEmpty()
        && (!denyOut.isEmpty() || allowOut.stream().anyMatch(NAME.asMatchPredicate()))) {
      throw CubbyException.invalid(
          "allowOut makes exceptions only where everything else is denied.",
          "Put 0.0.0.0/0 (ALL_TRAFFIC) in denyOut, or leave out allowOut.");
    }
    return new EgressRules(EgressRules.Mode.OPEN, List.of(), allowed.deny());
  }
}
