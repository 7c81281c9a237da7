package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.StandardData;
import dev.cubby.cli.login.Login;
import dev.cubby.cli.login.Logins;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a server, and the rules that find its URL and key. */
final class Connection {
  private static final int MAX_FILE_BYTES = 4096;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The server. Default: CUBBY_URL, else that of your last cubby login, else this machine's."
              + " A key comes from CUBBY_API_KEY.")
  @Nullable String url;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where this machine's server keeps its URL and owner key. " + StandardData.HELP)
  @Nullable Path data;

  CubbyClient open(Duration retryFor) {
    String server = server();
    Optional<String> key = variable("CUBBY_API_KEY");
    Logins logins = logins();
    if (maySignIn() && logins.of(server).isPresent()) {
      return CubbyClient.create(server, () -> logins.token(server), retryFor);
    }
    return CubbyClient.create(server, key.orElseGet(() -> ownerKey(directory(), server)), retryFor);
  }

  /** A key is never sent to a server merely because someone once signed in there. */
  String server() {
    ProxyVariables.apply(System.getenv());
    return namedUrl()
        .or(() ->
            namedData().isPresent() || variable("CUBBY_API_KEY").isPresent()
                ? Optional.empty()
                : logins().latest().map(Login::url))
        .orElseGet(() -> localUrl(directory()));
  }

  /** The option that makes the same choice again, from another folder and shell. */
  List<String> asOption() {
    String server = server();
    return hasKey() || (maySignIn() && logins().of(server).isPresent())
        ? List.of("--url", server)
        : List.of("--data", directory().toAbsolutePath().toString());
  }

  /** Whether the server that is meant is plainly not this machine's. */
  boolean isElsewhere() {
    return url != null
        || (namedUrl().isPresent() && namedData().isEmpty() && Files.notExists(directory()));
  }

  boolean hasKey() {
    return variable("CUBBY_API_KEY").isPresent();
  }

  /** Takes a toolset's path off the URL, where people paste it from other clients' settings. */
  Optional<String> dropToolsetPath() {
    Matcher toolset =
        Pattern.compile("(.*//.+?)(/mcp(/shell|/jobs)?)/?").matcher(namedUrl().orElse("").strip());
    if (!toolset.matches()) {
      return Optional.empty();
    }
    url = toolset.group(1);
    return Optional.of(toolset.group(2));
  }

  /** Whether a sign-in would be used. Naming a data directory alone asks for its owner's key. */
  boolean maySignIn() {
    return variable("CUBBY_API_KEY").isEmpty() && (namedUrl().isPresent() || namedData().isEmpty());
  }

  Logins logins() {
    return new Logins(System.getenv());
  }

  private Optional<String> namedUrl() {
    return Optional.ofNullable(url).or(() -> variable("CUBBY_URL"));
  }

  private Optional<Path> namedData() {
    return Optional.ofNullable(data).or(() -> variable("CUBBY_DATA").map(Path::of));
  }

  private Path directory() {
    return namedData().orElseGet(StandardData::directory);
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
        .filter(local -> Logins.canonical(local).equals(Logins.canonical(server)))
        .flatMap(_ -> read(directory.resolve("owner.key")))
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAUTHENTICATED,
                "CUBBY_API_KEY is not set, and " + directory + " holds no key for that server.",
                "Sign in with `cubby login`, or set CUBBY_API_KEY. The server's owner makes keys"
                    + " with `cubby key create`."));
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
