package dev.cubby.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.cubby.sdk.CubbyException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpellingTest {
  private static String next(String name) {
    List<String> known = List.of("cmd", "dir", "exclude");
    return assertThrows(CubbyException.class, () -> Spelling.requireKnown("field", name, known))
        .next();
  }

  @Test
  void guessesWhatASlipMeant() {
    assertThat(next("exlude")).isEqualTo("Did you mean exclude?");
    assertThat(next("dr")).isEqualTo("Did you mean dir?");
    assertThat(next("Cmd")).isEqualTo("Did you mean cmd?");
  }

  @Test
  void listsAllForANameTooShortToGuessFrom() {
    assertThat(next("cwd")).isEqualTo("Use one of: cmd, dir, exclude.");
  }
}
