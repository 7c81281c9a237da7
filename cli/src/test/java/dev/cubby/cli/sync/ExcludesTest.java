package dev.cubby.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExcludesTest {
  @ParameterizedTest
  @CsvSource({
    "*.log, a/b.log, true",
    "*.log, a.logs, false",
    "docs, a/docs/b, true",
    "/docs, a/docs/b, false",
    "./docs, docs/b, true",
    "docs/, docs, false",
    "docs/, a/docs/b, true",
    "src/**/big, src/big, true",
    "src/**/big, src/a/b/big/c, true",
    "src/*.c, src/a/b.c, false",
    "src\\gen, src/gen/a, true",
    "a[0-9].(x), a1.(x), true",
    "a[!0-9], a1, false",
    "a?c, a/c, false"
  })
  void readsAPatternAsGitWould(String pattern, String name, boolean covered) {
    assertThat(new Excludes(List.of(pattern)).covers(name)).isEqualTo(covered);
  }
}
