package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

final class NetworkTest extends NetworkSuite {
  NetworkTest() {
    super("127.53.0.40");
  }

  @Override
  TestInstallation install(Map<String, String> settings, Consumer<ProcessBuilder> adjustment) {
    return TestInstallation.start(settings, adjustment);
  }

  @Test
  void onGvisorNamesResolveAndTheSameRulesHoldWithNoProxySettings() {
    assertNamesResolveAndTheRulesHold(Isolation.GVISOR);
  }
}
