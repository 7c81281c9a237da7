package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a server, and the rules that find its URL and key. */
final class Connection {
  private static final int MAX_FILE_BYTES = 4096;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The server. Default: CUBBY_URL, else this machine's. The key comes from CUBBY_API_KEY.")
  @Nullable String url;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "Where this machine's server keeps its URL and owner key. Default: CUBBY_DATA, else"
              + " /var/lib/cubby.")
  @Nullable Path data;

  CubbyClient open(Duration retryFor) {
    Path directory = data != null ? data : Path.of(variable("CUBBY_DATA").orElse("/var/lib/cubby"));
    String server =
        Optional.ofNullable(url)
            .or(() -> variable("CUBBY_URL"))
            .orElseGet(() -> localUrl(directory));
    return CubbyClient.create(
        server, variable("CUBBY_API_KEY").orElseGet(() -> ownerKey(directory, server)), retryFor);
  }

  private static String localUrl(Path directory) {
    return read(directory.resolve("server.url"))
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAVAILABLE,
                "No server is running from " + directory + ": it has no server.url.",
                "Start one with `cubby up`, or choose one with --data DIR or --url URL."));
  }

  /** The owner's key goes only to the server that it belongs to. */
  private static String ownerKey(Path directory, String server) {
    return read(directory.resolve("server.url"))
        .filter(local -> comparable(local).equals(comparable(server)))
        .flatMap(_ -> read(directory.resolve("owner.key")))
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAUTHENTICATED,
                "CUBBY_API_KEY is not set, and " + directory + " holds no key for that server.",
                "Set CUBBY_API_KEY. The server's owner makes keys with `cubby key create`."));
  }

  private static String comparable(String url) {
    return url.strip().replaceAll("/+$", "").toLowerCase(Locale.ROOT);
  }

  private static Optional<String> read(Path file) {
    try (InputStream content = Files.newInputStream(file)) {
      return clean(new String(content.readNBytes(MAX_FILE_BYTES), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAUTHENTICATED,
          "Cannot read " + file + ": " + LocalFailures.reason(e) + ".",
          "Run this as the user who started Cubby, or set CUBBY_URL and CUBBY_API_KEY.",
          e);
    }
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).flatMap(Connection::clean);
  }

  private static Optional<String> clean(String text) {
    return Optional.of(text.replace("\uFEFF", "").strip()).filter(value -> !value.isEmpty());
  }
}
