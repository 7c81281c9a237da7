package dev.cubby.server.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void aDatabaseOutOfReachIsUnavailableAndTheCallMayHaveTakenEffect() {
    Problem problem = describe("08006");

    assertThat(problem.code()).isEqualTo(ErrorCode.UNAVAILABLE);
    assertThat(problem.message()).contains("may or may not").doesNotContain("hush");
  }

  @Test
  void anyOtherFailureOfTheDatabaseIsAFault() {
    assertThat(describe("42601").code()).isEqualTo(ErrorCode.INTERNAL);
  }

  private static Problem describe(String sqlState) {
    return Failures.describe(new IllegalStateException(new SQLException("hush", sqlState)));
  }
}
