package dev.cubby.sdk;

import org.jspecify.annotations.Nullable;

/** Changes what a project may use. What is left out stays as it is. */
public record CreditChange(
    @Doc("Default: the caller's.") @Nullable String project,
    @Doc("Set its balance.") @Nullable Double balance,
    @Doc("Add to its balance.") @Nullable Double add,
    @Doc("true takes away the limit.") @Nullable Boolean unlimited,
    @Doc("Cap its active sandboxes; 0 takes away the cap.") @Nullable Integer maxActive) {

  public static CreditChange balance(double credits) {
    return new CreditChange(null, credits, null, null, null);
  }

  public static CreditChange add(double credits) {
    return new CreditChange(null, null, credits, null, null);
  }

  public static CreditChange cap(int sandboxes) {
    return new CreditChange(null, null, null, null, sandboxes);
  }

  public CreditChange in(String name) {
    return new CreditChange(name, balance, add, unlimited, maxActive);
  }
}
