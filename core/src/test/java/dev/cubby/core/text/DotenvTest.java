package dev.cubby.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DotenvTest {
  private static final String FILE =
      """
      # A comment
      BARE=a#b c # not this
      export SPACED = value
      SINGLE='$x \\n "y"'
      DOUBLE="one\\ntwo \\"q\\" C:\\dir"  # nor this
      KEY="first
      second"

      URL=https://x.test/?a=b
      EMPTY=
      """;

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r", "\n\uFEFF"})
  void readsAFileHoweverItsLinesEnd(String ending) {
    assertThat(Dotenv.parse("\uFEFF" + FILE.strip().replace("\n", ending)))
        .containsExactly(
            Map.entry("BARE", "a#b c"),
            Map.entry("SPACED", "value"),
            Map.entry("SINGLE", "$x \\n \"y\""),
            Map.entry("DOUBLE", "one\ntwo \"q\" C:\\dir"),
            Map.entry("KEY", "first\nsecond"),
            Map.entry("URL", "https://x.test/?a=b"),
            Map.entry("EMPTY", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2",
        "hunter2==",
        "hunter2+/=",
        "B: hunter2",
        "B=\"hunter2",
        "B='hunter2' x",
        "B=“hunter2”"
      })
  void namesTheBadLineAndNotItsValue(String line) {
    assertThatThrownBy(() -> Dotenv.parse("A=1\n" + line + "\n"))
        .hasMessageStartingWith("Line 2 ")
        .hasMessageNotContaining("hunter2");
  }
}
