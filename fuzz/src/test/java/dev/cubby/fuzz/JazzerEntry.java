package dev.cubby.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Jazzer calls, by these names. */
public final class JazzerEntry {
  private static Trial trial;

  private JazzerEntry() {}

  /** Takes a target's class, and the corpus to which its seeds are written. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    trial = Trial.of(arguments[0]);
    List<byte[]> seeds = trial.target().seeds();
    for (int at = 0; at < seeds.size(); at++) {
      Files.write(Path.of(arguments[1], "seed-" + at), seeds.get(at));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length > 0) {
      trial.run(input);
    }
  }
}
