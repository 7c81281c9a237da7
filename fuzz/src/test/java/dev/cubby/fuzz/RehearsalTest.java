package dev.cubby.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs every fuzz target for a moment, with no fuzzer, so that none falls behind the code. */
@Tag("root")
class RehearsalTest {
  @TempDir Path folder;

  @Test
  void everyTargetOfTheGuestHolds() throws Exception {
    output(List.of("./compile", "rehearsals", folder.toString()));
    for (String name : names("src/test/c/targets", ".c")) {
      assertThat(confined(List.of("./" + name))).as(name).contains("Ran ");
    }
  }

  @Test
  void everyJavaTargetHolds() throws Exception {
    List<String> targets =
        names("src/test/java", "Target.java").stream()
            .map(name -> name.replace('/', '.') + "Target")
            .filter(name -> !name.equals(Target.class.getName()))
            .toList();
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx256m",
                "-Djava.io.tmpdir=/run",
                "--class-path=" + System.getProperty("java.class.path"),
                Rehearsal.class.getName()));
    command.addAll(targets);
    assertThat(confined(command)).contains(targets.stream().map(name -> "Ran " + name).toList());
  }

  @Test
  void aConfinedProgramWritesOnlyInItsFolderAndHasNoNetwork(@TempDir Path other) throws Exception {
    String script = "touch own $TMPDIR/scratch $0/foreign 2>&-; ls $TMPDIR; ip -o link show up";
    assertThat(confined(List.of("sh", "-c", script, other.toString()))).isEqualTo("scratch\n");
    assertThat(folder.resolve("own")).exists();
    assertThat(other).isEmptyDirectory();
  }

  /** The files below {@code top} that have this ending, without it. */
  private static List<String> names(String top, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(top))) {
      List<String> names =
          files
              .map(Path::toString)
              .filter(name -> name.endsWith(ending))
              .map(name -> name.substring(top.length() + 1, name.length() - ending.length()))
              .sorted()
              .toList();
      assertThat(names).isNotEmpty();
      return names;
    }
  }

  private String confined(List<String> command) throws Exception {
    return output(
        Stream.concat(Stream.of("./confine", folder.toString()), command.stream()).toList());
  }

  private String output(List<String> command) throws Exception {
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor()).as("%s", Files.readString(log)).isZero();
      return Files.readString(log);
    } finally {
      process.destroyForcibly();
    }
  }
}
