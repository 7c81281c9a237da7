package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where sandboxes may connect. No rule opens a private address. */
public record EgressRules(
    @Doc(
            "open: anywhere but deny. allowlist: only allow, but not deny. none: nowhere. Default:"
                + " allowlist if allow is given, else open.")
        @Nullable Mode mode,
    @Doc(
            "Names (github.com, *.npmjs.org), addresses or ranges (203.0.113.0/24), each with an"
                + " optional :port. At most 200.")
        @Nullable List<String> allow,
    @Doc("Likewise. It beats allow.") @Nullable List<String> deny) {
  public static final EgressRules OPEN = new EgressRules(Mode.OPEN, List.of(), List.of());
  public static final EgressRules NONE = new EgressRules(Mode.NONE, List.of(), List.of());

  /** What becomes of a destination that no entry names. */
  public enum Mode {
    OPEN,
    NONE,
    ALLOWLIST
  }

  public static EgressRules allowing(String... entries) {
    return new EgressRules(Mode.ALLOWLIST, List.of(entries), List.of());
  }

  public static EgressRules denying(String... entries) {
    return new EgressRules(Mode.OPEN, List.of(), List.of(entries));
  }
}
