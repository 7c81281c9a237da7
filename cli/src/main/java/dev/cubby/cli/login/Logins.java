package dev.cubby.cli.login;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/** This user's sign-ins, latest first, in a file that only they can read. */
public final class Logins {
  private final Path file;

  public Logins(Map<String, String> environment) {
    Path base =
        Optional.ofNullable(environment.get("XDG_CONFIG_HOME"))
            .filter(text -> !text.isBlank())
            .map(Path::of)
            .orElseGet(() ->
                Path.of(
                    environment.getOrDefault("HOME", System.getProperty("user.home")), ".config"));
    file = base.resolve("cubby").resolve("logins.json");
  }

  public Optional<Login> latest() {
    return read().stream().findFirst();
  }

  public Optional<Login> of(String url) {
    return read().stream().filter(each -> each.url().equals(canonical(url))).findFirst();
  }

  /** One spelling for each server. */
  public static String canonical(String url) {
    return url.strip().replaceAll("/+$", "").toLowerCase(Locale.ROOT);
  }

  public void add(Login login) {
    change(all -> Stream.concat(Stream.of(login), without(all, login.url())).toList());
  }

  public void remove(Login login) {
    change(all -> without(all, login.url()).toList());
  }

  /**
   * An access token that is still good. Commands take turns to refresh, so that none stores a spent
   * token.
   */
  public String token(String url) {
    Predicate<Login> due =
        login -> login.url().equals(canonical(url)) && !login.refreshAt().isAfter(Instant.now());
    if (read().stream().anyMatch(due)) {
      change(all ->
          all.stream()
              .map(each -> due.test(each) ? new Authorizer(each.url()).refresh(each) : each)
              .toList());
    }
    return of(url)
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAUTHENTICATED, "You have been signed out.", "Run: cubby login"))
        .accessToken();
  }

  private static Stream<Login> without(List<Login> all, String url) {
    return all.stream().filter(each -> !each.url().equals(url));
  }

  private List<Login> read() {
    try {
      return Files.exists(file)
          ? List.of(Json.MAPPER.readValue(Files.readAllBytes(file), Login[].class))
          : List.of();
    } catch (IOException | JacksonException e) {
      throw new CubbyException(
          ErrorCode.UNAUTHENTICATED,
          "Cannot read your sign-ins in %s.".formatted(file),
          "Delete that file, and run: cubby login",
          e);
    }
  }

  private synchronized void change(UnaryOperator<List<Login>> change) {
    try {
      Path folder = Files.createDirectories(requireNonNull(file.getParent()));
      try (FileChannel turn =
              FileChannel.open(
                  folder.resolve("logins.lock"),
                  StandardOpenOption.CREATE,
                  StandardOpenOption.WRITE);
          FileLock _ = turn.lock()) {
        byte[] text = Json.MAPPER.writeValueAsBytes(change.apply(read()));
        // A temporary file is made private to its owner.
        Files.move(
            Files.write(Files.createTempFile(folder, "logins", ""), text),
            file,
            StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.INVALID,
          "Cannot write your sign-ins to %s.".formatted(file),
          "Check that folder's permissions, or set XDG_CONFIG_HOME to another.",
          e);
    }
  }
}
