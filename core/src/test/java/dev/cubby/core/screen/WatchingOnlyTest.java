package dev.cubby.core.screen;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WatchingOnlyTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final String GREETING = HEX.formatHex("RFB 003.008\n".getBytes(US_ASCII)) + "0101";
  private static final String KEY = "040100000000ff0d";

  /**
   * Each holds the bytes that begin a key's or a click's message, where they mean something else.
   */
  private static final List<String> WATCHING =
      List.of(
          "00" + "04".repeat(19),
          "020000020405060704050607",
          "03010405040504050405",
          "96010405040504050405",
          "f800000004050405020405");

  private static final List<String> CLIPBOARD =
      List.of("06000000000000020405", "06000000fffffffc04050405");

  @Test
  void onlyRequestsForPicturesPassHoweverTheyAreSplit() throws ProtocolException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      StringBuilder sent = new StringBuilder(GREETING);
      StringBuilder expected = new StringBuilder(GREETING);
      for (int count = 0; count < 20; count++) {
        String watching = WATCHING.get(random.nextInt(WATCHING.size()));
        sent.append(random.nextBoolean() ? CLIPBOARD.get(random.nextInt(2)) : "").append(watching);
        expected.append(watching);
      }
      WatchingOnly filter = new WatchingOnly();
      StringBuilder passed = new StringBuilder();
      for (int at = 0, end; at < sent.length(); at = end) {
        end = Math.min(sent.length(), at + 2 * random.nextInt(1, 30));
        passed.append(pass(filter, sent.substring(at, end)));
      }

      assertThat(passed.toString()).as("seed %d", seed).isEqualTo(expected.toString());
      assertThatThrownBy(() -> pass(filter, KEY)).isInstanceOf(ProtocolException.class);
    }
  }

  @Test
  void aClickAResizeAndAnExtendedKeyAreRefusedAtTheirFirstByte() {
    for (String first : List.of("05", "fb", "ff")) {
      assertThatThrownBy(() -> pass(new WatchingOnly(), GREETING + first))
          .isInstanceOf(ProtocolException.class);
    }
  }

  private static String pass(WatchingOnly filter, String hex) throws ProtocolException {
    ByteBuffer kept = filter.filter(ByteBuffer.wrap(HEX.parseHex(hex)));
    byte[] bytes = new byte[kept.remaining()];
    kept.get(bytes);
    return HEX.formatHex(bytes);
  }
}
