package dev.cubby.cli.local;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** This program, and its place on this computer. */
public final class Self {
  private Self() {}

  public static Path jar() {
    try {
      return Path.of(Self.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException("The class loader gave a malformed location.", e);
    }
  }

  /** Runs a client command with no launcher, which might first build, or lack a PATH. */
  public static List<String> command(List<String> arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Xms8m",
                "-Xlog:disable",
                "--enable-native-access=ALL-UNNAMED",
                "-Dcubby.client-only=true",
                "-Duser.home=" + System.getProperty("user.home"),
                "-jar",
                jar().toString()),
            arguments.stream())
        .toList();
  }

  /** Where it keeps what it must remember. */
  public static Path state() {
    String chosen = System.getenv("XDG_STATE_HOME");
    return (chosen == null || chosen.isBlank()
            ? Path.of(System.getProperty("user.home"), ".local", "state")
            : Path.of(chosen))
        .resolve("cubby")
        .toAbsolutePath();
  }
}
