package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class Refusals {
  private Refusals() {}

  static CubbyException assertRefused(ErrorCode code, ThrowingCallable call) {
    CubbyException refusal = catchThrowableOfType(CubbyException.class, call);
    assertThat(refusal).as("a refusal with %s", code).isNotNull();
    assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
    return refusal;
  }
}
