package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** What other tests ask of a container, asked of an emulated virtual machine. */
@Tag("vm")
@WithIsolation(Isolation.MICROVM)
class MicrovmTest {
  @Nested
  class Commands extends CommandTest {}

  @Nested
  class Files extends FileTest {}

  @Nested
  class Previews extends PreviewTest {}

  @Nested
  class Rewinds extends RewindTest {}

  @Nested
  class Walls extends IsolationTest {}
}
