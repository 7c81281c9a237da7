package dev.cubby.core.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ReplacementTest {
  @Test
  void linesTypedWithLineFeedsEditAFileWithCarriageReturns() {
    assertThat(edit("one\r\ntwo\r\nthree\r\n", "one\ntwo", "1\n2\n2.5"))
        .isEqualTo("1\r\n2\r\n2.5\r\nthree\r\n");
  }

  @Test
  void refusesNoMatchAndSeveralIncludingOverlappingOnes() {
    assertThatThrownBy(() -> edit("abc", "x", "y")).hasMessageContaining("does not occur in f");
    assertThatThrownBy(() -> edit("aaa", "aa", "b")).hasMessageContaining("more than once");
  }

  @Property(seed = "7", tries = 300)
  void everyOtherByteStays(@ForAll byte[] before, @ForAll byte[] after) {
    assertThat(Replacement.apply("f", around(before, "‹the mark›", after), "‹the mark›", "$1 \\"))
        .isEqualTo(around(before, "$1 \\", after));
  }

  private static byte[] around(byte[] before, String middle, byte[] after) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(before, middle.getBytes(UTF_8), after).forEach(all::writeBytes);
    return all.toByteArray();
  }

  private static String edit(String content, String old, String replacement) {
    return new String(Replacement.apply("f", content.getBytes(UTF_8), old, replacement), UTF_8);
  }
}
