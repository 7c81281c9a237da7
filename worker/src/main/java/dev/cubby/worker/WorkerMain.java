package dev.cubby.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * The worker process. It reads a {@link Launch} from standard input, and serves until that input
 * ends or it gets SIGTERM.
 */
public final class WorkerMain {
  /** The resource that sets up its log. */
  public static final String LOGGING = "dev/cubby/worker/logback.xml";

  private WorkerMain() {}

  public static void main(String[] arguments) throws InterruptedException {
    System.setProperty("logback.configurationFile", LOGGING);
    try {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      Launch launch = launch(input.readLine());
      // From the start, so that an image build does not outlast the supervisor either.
      Thread watcher = Thread.ofPlatform().name("stdin").daemon().start(() -> exitAtEndOf(input));
      serve(launch);
      watcher.join();
    } catch (CubbyException e) {
      System.err.println(e.getMessage() + " " + e.next());
      System.exit(e.code().exitCode());
    } catch (IOException e) {
      System.err.println("The worker could not start: " + e + ". Run `cubby doctor`.");
      System.exit(1);
    }
  }

  /** Begins to serve, on other threads, until this process ends. */
  public static void serve(Launch launch) throws IOException {
    Worker worker = new Worker(launch.installation(), new Settings(launch.settings()));
    Runtime.getRuntime().addShutdownHook(new Thread(worker::close));
  }

  private static Launch launch(@Nullable String line) {
    try {
      return Json.MAPPER.readValue(line == null ? "" : line, Launch.class);
    } catch (JacksonException e) {
      throw CubbyException.invalid(
          "The worker found no launch record on its input.", "Start Cubby with `cubby up`.");
    }
  }

  private static void exitAtEndOf(Reader input) {
    try {
      input.transferTo(Writer.nullWriter());
    } catch (IOException e) {
      // A broken input has ended too.
    }
    System.exit(0);
  }
}
