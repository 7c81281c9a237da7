package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DialTest extends SandboxTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "::1", "0.0.0.0"})
  void reachesAServerOnAnyLocalAddressAndPassesOnAHalfClose(String host) throws IOException {
    try (SocketChannel channel = serve(host, "print $c 'hello '; local $/; print $c uc <$c>")) {
      channel.write(UTF_8.encode("world"));
      channel.shutdownOutput();
      assertThat(Channels.newInputStream(channel)).hasContent("hello WORLD");
    }
  }

  @Test
  void carriesMuchInBothDirectionsAtOnce() throws Exception {
    byte[] data = new byte[30_000_000];
    new Random(1).nextBytes(data);
    try (var threads = Executors.newVirtualThreadPerTaskExecutor();
        SocketChannel channel = serve("127.0.0.1", "print $c $_ while sysread $c, $_, 9000")) {
      Future<?> sending =
          threads.submit(() -> {
            Channels.newOutputStream(channel).write(data);
            return channel.shutdownOutput();
          });
      byte[] echoed = Channels.newInputStream(channel).readAllBytes();
      sending.get();
      assertThat(Arrays.mismatch(echoed, data)).isEqualTo(-1);
    }
  }

  @Test
  void aLargeTransferThatStallsHoldsUpNoOtherAndMixesWithNone() throws IOException {
    String each = "$n++; fork or do { print $c $n x 20e6; exit }; close $c";
    try (SocketChannel stalled =
        serve("127.0.0.1", "do { %s } while $c = $s->accept".formatted(each))) {
      InputStream first = Channels.newInputStream(stalled);
      assertOnly('1', 2_000_000, first.readNBytes(2_000_000));
      try (SocketChannel abandoned = guest.dial(8000).orElseThrow()) {
        assertOnly('2', 2_000_000, Channels.newInputStream(abandoned).readNBytes(2_000_000));
      }
      try (SocketChannel whole = guest.dial(8000).orElseThrow()) {
        assertOnly('3', 20_000_000, Channels.newInputStream(whole).readAllBytes());
      }
      assertOnly('1', 18_000_000, first.readAllBytes());
    }
  }

  @Test
  void anAnswerArrivesThoughTheServerClosedWithoutReading() throws IOException {
    try (SocketChannel channel = serve("127.0.0.1", "sysread $c, $_, 1; print $c 'refused'")) {
      channel.write(ByteBuffer.allocate(1000));
      assertThat(Channels.newInputStream(channel).readNBytes(7))
          .asString(UTF_8)
          .isEqualTo("refused");
    }
  }

  @Test
  void saysWhenNothingListens() {
    assertThat(guest.dial(8000)).isEmpty();
    assertThat(guest.dial(1)).as("the guest's own egress port").isEmpty();
    assertRefused(INVALID, "not a port", () -> guest.dial(65_536));
  }

  private SocketChannel serve(String host, String withClient) {
    String listen =
        """
        $s = IO::Socket::IP->new(LocalHost => $ENV{HOST}, LocalPort => 8000, Listen => 5) or die $@;
        print 'ready'; $c = $s->accept;
        """;
    sandbox
        .spawn(Script.perl(listen + withClient).with("HOST", host))
        .awaitOutput("ready")
        .detach();
    return guest.dial(8000).orElseThrow();
  }

  private static void assertOnly(char filler, int count, byte[] bytes) {
    assertThat(Arrays.mismatch(bytes, String.valueOf(filler).repeat(count).getBytes(UTF_8)))
        .isEqualTo(-1);
  }
}
