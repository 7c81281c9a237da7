package dev.cubby.core.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a sandbox of its own. */
@Timeout(120)
abstract class SandboxTestBase {
  static final Duration SHORT = Duration.ofMillis(200);
  static final Duration LONG = Duration.ofMinutes(1);

  TestSandbox sandbox;
  Guest guest;

  TestSandbox.Option[] options() {
    return new TestSandbox.Option[0];
  }

  @BeforeEach
  void startSandbox() throws IOException {
    sandbox = TestSandbox.start(options());
    guest = sandbox.guest();
  }

  @AfterEach
  void stopSandbox() throws IOException {
    if (sandbox != null) {
      sandbox.close();
    }
  }

  static void assertRefused(ErrorCode code, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(CubbyException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
