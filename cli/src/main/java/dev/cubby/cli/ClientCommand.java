package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.CubbyClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A command that talks to a server. */
@Command(footerHeading = "%nExamples:%n", sortOptions = false, abbreviateSynopsis = true)
abstract class ClientCommand implements Callable<Integer> {
  /** What a shell reports for a program that SIGPIPE ended. */
  private static final int READER_LEFT = 141;

  @Mixin Connection connection = new Connection();

  /** Returns the exit code. An IOException stands for a failure to write the output. */
  abstract int run(CubbyClient cubby) throws IOException;

  /**
   * Unless a command has long work to see through, a person would rather hear at once that the
   * server is down.
   */
  Duration retryFor() {
    return Duration.ZERO;
  }

  @Override
  public final Integer call() {
    try (CubbyClient cubby = connection.open(retryFor())) {
      return run(cubby);
    } catch (UncheckedIOException e) {
      return outputFailed(requireNonNull(e.getCause()));
    } catch (IOException e) {
      return outputFailed(e);
    }
  }

  private static int outputFailed(IOException failure) {
    if ("Broken pipe".equals(failure.getMessage())) {
      return READER_LEFT;
    }
    throw LocalFailures.of("write the output", failure);
  }
}
