package dev.cubby.cli;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.cli.local.ProducedStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ProducedStreamTest {
  @Test
  void producersFailureIsNeverTakenForTheEnd() throws IOException {
    try (var stream =
        new ProducedStream(target -> {
          target.write(new byte[200_000]);
          throw new IOException("unreadable");
        })) {
      assertThatThrownBy(stream::readAllBytes).hasMessage("unreadable");
    }
  }
}
