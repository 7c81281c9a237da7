package dev.cubby.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.sdk.OutputStreamName;
import org.junit.jupiter.api.Test;

class TapTest {
  private final StringBuilder received = new StringBuilder();
  private final Tap tap = new Tap((_, bytes) -> received.append(new String(bytes, UTF_8)));

  @Test
  void outputThatComesAgainIsDeliveredOnce() {
    feed(0, "abc");
    feed(0, "ab");
    feed(2, "cde");
    assertThat(received).hasToString("abcde");
    assertThat(tap.hasHadAllBefore(new OutputCursor(5, 0))).isTrue();
  }

  @Test
  void nothingIsDeliveredAfterAGapAndTheLossShows() {
    feed(0, "abc");
    feed(5, "fg");
    assertThat(received).hasToString("abc");
    assertThat(tap.hasHadAllBefore(new OutputCursor(7, 0))).isFalse();
  }

  private void feed(long offset, String text) {
    tap.accept(new ProcessEvent.Output(OutputStreamName.STDOUT, offset, text.getBytes(UTF_8)));
  }
}
