package dev.cubby.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void percentilesAreByNearestRank() {
    Samples samples = millis(IntStream.rangeClosed(1, 200).map(n -> 201 - n).toArray());

    assertThat(samples.medianMillis()).isEqualTo(100);
    assertThat(samples.percentileMillis(99)).isEqualTo(198);
    assertThat(millis(7).percentileMillis(99)).isEqualTo(7);
  }

  @Test
  void nearMissIsShownAsAMiss() {
    Report report = new Report();
    report.time("Near", millis(100), millis(999), null, 10);
    report.time("Level", millis(100), millis(1000), null, 10);

    assertThat(report.markdown(Plan.QUICK, ""))
        .contains("| 9.9x | 10x, **missed** |", "| 10.0x | 10x, met |");
  }

  @Test
  void growthJustOverItsLimitIsShownAsAMiss() {
    assertThat(UndoReport.growth(millis(2001), millis(1000))).contains("2.01x", "missed");
    assertThat(UndoReport.growth(millis(2000), millis(1000))).contains("2.00x", "met");
  }

  private static Samples millis(int... times) {
    Samples samples = new Samples();
    IntStream.of(times).mapToObj(Duration::ofMillis).forEach(samples::add);
    return samples;
  }

  @Test
  void aScorecardRoundsAgainstItself() {
    Scorecard card = new Scorecard();
    card.within("Slow", 2001, 1000, 2);
    card.atLeast("Short", "", 0.4999, 0.5);
    card.atLeast("Level", "", 0.5, 0.5);

    assertThat(card.markdown())
        .contains(
            "| 2.01 | at most 2.0, **missed** |",
            "| 0.49 | at least 0.5, **missed** |",
            "| 0.50 | at least 0.5, met |");
  }
}
