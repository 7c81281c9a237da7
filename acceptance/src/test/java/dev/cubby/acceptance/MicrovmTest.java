package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.StartRequest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** What other tests ask of a container, asked of an emulated virtual machine. */
@Tag("vm")
class MicrovmTest {
  @Nested
  class Commands extends CommandTest {
    @Override
    StartRequest.Builder request() {
      return super.request().isolation(Isolation.MICROVM);
    }
  }

  @Nested
  class Files extends FileTest {
    @Override
    StartRequest.Builder request() {
      return super.request().isolation(Isolation.MICROVM);
    }
  }

  @Nested
  class Previews extends PreviewTest {
    @Override
    StartRequest.Builder request() {
      return super.request().isolation(Isolation.MICROVM);
    }
  }

  @Nested
  class Rewinds extends RewindTest {
    @Override
    StartRequest.Builder request() {
      return super.request().isolation(Isolation.MICROVM);
    }
  }

  @Nested
  class Walls extends IsolationTest {
    @Override
    StartRequest.Builder request() {
      return super.request().isolation(Isolation.MICROVM);
    }
  }
}
