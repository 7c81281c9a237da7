package dev.cubby.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Stands in for Jazzer: runs targets on their seeds, and on the same mutations each time. */
final class Rehearsal {
  private static final int MUTATIONS = 150;
  private static final byte[] EDGES = {0, 1, 0x7f, -0x80, -1, '/', '\n'};

  private Rehearsal() {}

  static void main(String[] classNames) throws Exception {
    for (String name : classNames) {
      rehearse(name, Trial.of(name));
      System.out.println("Ran " + name);
    }
  }

  private static void rehearse(String name, Trial trial) throws Exception {
    List<byte[]> seeds = trial.target().seeds();
    // A seed that is refused has fallen behind its format, and would take a fuzzer nowhere.
    for (int at = 0; at < seeds.size(); at++) {
      assertThat(trial.run(seeds.get(at))).as("seed %d of %s is accepted", at, name).isTrue();
    }
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < MUTATIONS; round++) {
      byte[] input = mutated(seeds.get(round % seeds.size()), random);
      try {
        refused += trial.run(input) ? 0 : 1;
      } catch (Exception | AssertionError e) {
        throw new AssertionError(name + " fails on " + HexFormat.of().formatHex(input), e);
      }
    }
    assertThat(refused).as("the mutations that %s refuses", name).isPositive();
  }

  private static byte[] mutated(byte[] seed, Random random) {
    byte[] input = seed.clone();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      input[random.nextInt(input.length)] =
          random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : (byte) random.nextInt();
    }
    return random.nextInt(8) > 0 ? input : Arrays.copyOf(input, 1 + random.nextInt(input.length));
  }
}
