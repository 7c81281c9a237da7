package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** An installation of a made-up ordinary user, whose home is closed to everyone else. */
final class RootlessInstallation extends TestInstallation {
  private static final String STAND_IN =
      Launcher.CHECKOUT.resolve("scripts/lib/stand-in").toString();

  /** Their subordinate ids follow it. */
  final int uid = 0x7c00_0000 + ThreadLocalRandom.current().nextInt(256) * 0x2_0000;

  private final String home = data().getParent().toString();

  private RootlessInstallation(Map<String, String> settings, Consumer<ProcessBuilder> adjustment)
      throws IOException {
    super(settings, adjustment);
    Outcome.of("chown", "-R", uid + ":" + uid, home).succeeded();
  }

  /** With no cgroup of theirs. */
  static RootlessInstallation begin(Map<String, String> settings) {
    return started(() -> new RootlessInstallation(settings, _ -> {}));
  }

  /** With cgroups of theirs, and a change to each {@code up}. */
  static RootlessInstallation delegated(
      Map<String, String> settings, Consumer<ProcessBuilder> adjustment) {
    return started(() -> {
      RootlessInstallation cubby = new RootlessInstallation(settings, adjustment);
      cubby.delegate();
      return cubby;
    });
  }

  /** Gives the user cgroups, for what they run from now on. */
  void delegate() {
    Outcome.of(STAND_IN, "delegate", home).succeeded();
  }

  /** The names of all programs that run with their subordinate ids. */
  List<String> programs() {
    return Outcome.of("ps", "-e", "-o", "uid:12=,stat=,comm=")
        .succeeded()
        .stdout()
        .lines()
        .map(line -> line.strip().split(" +", 3))
        .filter(row ->
            Long.parseLong(row[0]) > uid
                && Long.parseLong(row[0]) <= uid + 65_536
                && !row[1].startsWith("Z"))
        .map(row -> row[2])
        .toList();
  }

  @Override
  ProcessBuilder launcher(String... args) {
    ProcessBuilder command = super.launcher(args);
    command.command().set(0, "checkout/cubby");
    command.command().addAll(0, List.of(STAND_IN, "run", home));
    return command;
  }

  @Override
  void down() {
    try {
      super.down();
      assertThat(programs()).isEmpty();
    } finally {
      Outcome.of(STAND_IN, "remove", home).succeeded();
    }
  }
}
