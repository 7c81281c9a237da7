package dev.cubby.acceptance;

import org.junit.jupiter.api.Nested;

/**
 * All that needs the default image, as one class, so that only one JVM's installation unpacks it.
 */
class DefaultImageTest {
  @Nested
  class Screen extends ScreenTest {}

  @Nested
  class LiveScreen extends LiveScreenTest {}

  @Nested
  class BrowserJobs extends BrowserJobsTest {}

  @Nested
  class NodeClients extends NodeClientsTest {}

  @Nested
  class OpenApi extends OpenApiTest {}

  @Nested
  class Dashboard extends DashboardTest {}
}
