package dev.cubby.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.cli.CopyPath.Kind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyPathTest {
  @ParameterizedTest
  @CsvSource({
    "dev:a/b, dev, a/b",
    "dev:, dev, .",
    "dev:a:b, dev, a:b",
    "./a:b, , ./a:b",
    "/x/a:b, , /x/a:b",
    ":a, , :a"
  })
  void colonBeforeAnySlashNamesASandbox(String argument, String sandbox, String path) {
    assertThat(CopyPath.parse(argument)).isEqualTo(new CopyPath(sandbox, path));
  }

  @ParameterizedTest
  @CsvSource({
    "a/f,   FILE,   t,  MISSING, t",
    "a/f,   FILE,   t,  FILE,    t",
    "a/f,   FILE,   t,  FOLDER,  t/f",
    "a/d/,  FOLDER, t/, FOLDER,  t/d",
    "a/d,   FOLDER, t/, MISSING, t/",
    "a/d/., FOLDER, t,  FOLDER,  t",
    "a/..,  FOLDER, t,  FOLDER,  t",
    "/,     FOLDER, t,  FOLDER,  t"
  })
  void sourceGoesWhereCpWouldPutIt(
      String source, Kind sourceKind, String target, Kind kind, String place) {
    assertThat(CopyPath.parse(target).placeFor(CopyPath.parse(source), sourceKind, kind, false))
        .isEqualTo(place);
  }

  @ParameterizedTest
  @CsvSource({
    "FILE, t/, MISSING, false",
    "FOLDER, t, FILE, false",
    "FILE, t, MISSING, true",
    "FOLDER, t, MISSING, true"
  })
  void targetThatMustBeAFolderIsChecked(
      Kind sourceKind, String target, Kind kind, boolean several) {
    assertThatThrownBy(
            () -> CopyPath.parse(target).placeFor(CopyPath.parse("s"), sourceKind, kind, several))
        .hasMessageContaining("not a folder");
  }
}
