package dev.cubby.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TerminalTextTest {
  @Test
  void keepsOnlyTheLastDrawingOfALine() {
    assertThat(clean("a\n 1%\r50%\r100%\n\033[31mFAIL\033[0m\r\n")).isEqualTo("a\n100%\nFAIL\n");
    assertThat(clean("spin\033[1G\033[0Kdone\nx\033[2K\rab\bc\r")).isEqualTo("done\nac");
  }

  @Test
  void aBrokenSequenceTakesNoMoreThanItsLine() {
    assertThat(clean("\033]0;never ends\nnext\033[3\nlast")).isEqualTo("\nnext\nlast");
  }

  @Property(seed = "7", tries = 500)
  void noControlCharacterSurvives(@ForAll byte[] bytes) {
    assertThat(TerminalText.clean(bytes, 0, bytes.length))
        .doesNotContainPattern("[\\p{Cc}&&[^\\n\\t]]");
  }

  @Property(seed = "7", tries = 500)
  void cuttingAtABoundaryDamagesNoCharacter(
      @ForAll String text, @ForAll @IntRange(max = 100) int percent) {
    byte[] bytes = (text + "😀" + text).getBytes(UTF_8);
    int wanted = bytes.length * percent / 100;
    int cut = Utf8.boundary(bytes, wanted);
    assertThat(cut).isBetween(wanted - 3, wanted);
    assertThat(new String(bytes, 0, cut, UTF_8) + new String(bytes, cut, bytes.length - cut, UTF_8))
        .isEqualTo(new String(bytes, UTF_8));
  }

  private static String clean(String raw) {
    byte[] bytes = raw.getBytes(UTF_8);
    return TerminalText.clean(bytes, 0, bytes.length);
  }
}
