package dev.cubby.worker;

import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** For a longer search, give the first seed and their number: {@code -Dseed=100 -Dseeds=50}. */
@ParameterizedClass
@MethodSource("drivers")
final class UndoPropertyTest {
  @RegisterExtension final TestMachine machine;

  UndoPropertyTest(String driver) {
    machine = new TestMachine(driver);
  }

  static List<String> drivers() {
    return UserNamespace.isNested() ? List.of("directory") : List.of("btrfs", "directory");
  }

  static LongStream seeds() {
    long first = Long.getLong("seed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", 2));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyRestoredTreeAndEveryListOfChangesMatchesWhatTheSandboxSaw(long seed)
      throws IOException {
    Worker worker = machine.startWorker();
    new RandomHistory(worker.machine(), worker.backups(), machine::spec, seed).run(9);
  }
}
