package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;

/** Cubby is an ordinary user's. Only the test's resolver needs root. */
@Tag("slow")
final class RootlessNetworkTest extends NetworkSuite {
  RootlessNetworkTest() {
    super("127.53.0.41", Isolation.CONTAINER);
  }

  @Override
  TestInstallation install(Map<String, String> settings, Consumer<ProcessBuilder> adjustment) {
    return RootlessInstallation.delegated(settings, adjustment);
  }
}
