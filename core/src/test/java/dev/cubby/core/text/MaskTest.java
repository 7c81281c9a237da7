package dev.cubby.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MaskTest {
  private static Mask of(String... values) {
    return new Mask(List.of(values), List.of());
  }

  @Test
  void hidesOverlappingValuesAndEachLongLineButNoShortOrOrdinaryValue() {
    Mask mask =
        of(
            "abcd3fgh",
            "3fghijkl",
            "short",
            "localhost",
            "127.0.0.1",
            "first line of a key\nend",
            "pässwörd");

    assertThat(mask.apply("<abcd3fghijkl> short localhost 127.0.0.1"))
        .isEqualTo("<************> short localhost 127.0.0.1");
    assertThat(mask.apply("\033[01;31m\033[Kabcd\033[m\033[K3fgh!"))
        .isEqualTo("\033[01;31m\033[K****\033[m\033[K****!");
    assertThat(mask.applyToCut("abcd3fgh abcd3")).isEqualTo("******** ");
    assertThat(mask.apply("first line of a key\r\nend")).isEqualTo("*".repeat(19) + "\r\nend");
    assertThat(mask.apply("é pässwörd é")).isEqualTo("é ********** é");
  }

  @Test
  void aStreamIsMaskedLikeTheWholeWhereverItIsCut() {
    Random random = new Random(7);
    for (int round = 0; round < 2000; round++) {
      List<String> values = List.of(text(random, 7, 12) + "@", "@" + text(random, 7, 20));
      String whole =
          text(random, 0, 9)
              + values.get(0)
              + text(random, 0, 3)
              + values.get(1)
              + text(random, 0, 9);
      Mask mask = new Mask(values, List.of());
      Masking masking = new Masking();
      StringBuilder shown = new StringBuilder();
      for (int at = 0, end; at < whole.length(); at = end) {
        end = Math.min(whole.length(), at + 1 + random.nextInt(10));
        shown.append(
            new String(masking.take(mask, whole.substring(at, end).getBytes(UTF_8)), UTF_8));
      }
      shown.append(new String(masking.release(), UTF_8));

      assertThat(shown.toString()).as("%s in %s", values, whole).isEqualTo(mask.apply(whole));
    }
  }

  @Test
  void theBeginningOfAValueThatASandboxMustNotLearnIsNeverHeldBack() {
    Mask mask = new Mask(List.of("known-value"), List.of("bound-value"));

    assertThat(new Masking().take(mask, "a known-".getBytes(UTF_8))).asString().isEqualTo("a ");
    assertThat(new Masking().take(mask, "a bound-".getBytes(UTF_8)))
        .asString()
        .isEqualTo("a bound-");
  }

  /** Of two characters, so that values overlap and nearly match all the time. */
  private static String text(Random random, int least, int most) {
    return random
        .ints(random.nextInt(least, most + 1), '@', 'B')
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }
}
