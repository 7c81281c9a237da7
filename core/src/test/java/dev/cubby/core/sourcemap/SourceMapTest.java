package dev.cubby.core.sourcemap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SourceMapTest {
  /**
   * Line 0: column 0 is a 0:0, column 20 is b 16:2, and column 25 is nothing. Line 2: column 1 is a
   * 15:2.
   */
  private static final String MAP =
      "{\"sourceRoot\":\"src\",\"sources\":[\"a\",\"b\"],\"mappings\":\"AAAA,oBCgBEA,K;;CDDA\"}";

  @Test
  void aPlaceIsThatOfTheLastSegmentAtOrBeforeIt() {
    SourceMap map = parse(MAP);
    assertThat(map.find(0, 19)).hasValue(new SourceMap.Place("src/a", 0, 0));
    assertThat(map.find(0, 20)).hasValue(new SourceMap.Place("src/b", 16, 2));
    assertThat(map.find(2, 900)).hasValue(new SourceMap.Place("src/a", 15, 2));
    assertThat(List.of(map.find(0, 25), map.find(1, 0), map.find(2, 0), map.find(3, 0)))
        .containsOnly(Optional.empty());
  }

  @Test
  void aSectionCountsFromItsOffset() {
    SourceMap map =
        parse(
            "{\"sections\":[{\"offset\":{\"line\":4,\"column\":100},\"map\":%s}]}".formatted(MAP));
    assertThat(map.find(4, 120)).hasValue(new SourceMap.Place("src/b", 16, 2));
    assertThat(map.find(6, 1)).hasValue(new SourceMap.Place("src/a", 15, 2));
    assertThat(map.find(4, 99)).isEmpty();
  }

  @Test
  void whatIsDamagedFindsNothing() {
    assertThat(SourceMap.parse("<html>".getBytes(UTF_8))).isEmpty();
    for (String json :
        List.of(
            "{}",
            "{\"mappings\":\"A!\"}",
            "{\"mappings\":\"AAAAAAAA\"}",
            "{\"sources\":[],\"mappings\":\"AAAA\"}",
            "{\"sections\":[null,{}]}")) {
      assertThat(parse(json).find(0, 0)).as(json).isEmpty();
    }
  }

  private static SourceMap parse(String json) {
    return SourceMap.parse(json.getBytes(UTF_8)).orElseThrow();
  }
}
