package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Changes what a project may use. What is left out stays as it is. */
public record CreditsChange(
    @Doc("Default: the caller's.") @Nullable String project,
    @Doc("Set its balance.") @Nullable Double balance,
    @Doc("Add to its balance.") @Nullable Double add,
    @Doc("true takes away the limit.") @Nullable Boolean unlimited,
    @Doc("Cap its active sandboxes; 0 takes away the cap.") @Nullable Integer maxActive) {

  public static CreditsChange balance(double credits) {
    return new CreditsChange(null, credits, null, null, null);
  }

  public static CreditsChange add(double credits) {
    return new CreditsChange(null, null, credits, null, null);
  }

  public static CreditsChange cap(int sandboxes) {
    return new CreditsChange(null, null, null, null, sandboxes);
  }

  public CreditsChange in(String name) {
    return new CreditsChange(name, balance, add, unlimited, maxActive);
  }
}
