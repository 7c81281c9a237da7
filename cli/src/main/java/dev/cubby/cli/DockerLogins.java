package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.core.oci.Reference;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.RegistryLogin;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The logins that {@code docker login} keeps: in its config file, or with a credential helper. */
record DockerLogins(Path file) {
  private static final int MAX_BYTES = 1 << 20;
  private static final Duration HELPER_TIMEOUT = Duration.ofMinutes(1);

  /** The key under which Docker keeps the login for Docker Hub. */
  private static final String HUB = "https://index.docker.io/v1/";

  static DockerLogins ofUser() {
    Path folder =
        variable("DOCKER_CONFIG")
            .map(Path::of)
            .orElseGet(
                () -> Path.of(variable("HOME").orElse(System.getProperty("user.home")), ".docker"));
    return new DockerLogins(folder.resolve("config.json"));
  }

  /** The login for one registry, as {@link Reference#registry} spells it. */
  Optional<RegistryLogin> find(String registry) {
    JsonNode config = read();
    return entry(config.path("credHelpers"), registry)
        .flatMap(DockerLogins::text)
        .or(() -> text(config.path("credsStore")))
        .flatMap(helper -> ask(helper, registry.equals(Reference.HUB) ? HUB : registry))
        .or(() -> entry(config.path("auths"), registry).flatMap(this::login));
  }

  private JsonNode read() {
    try (InputStream content = Files.newInputStream(file)) {
      return Json.MAPPER.readTree(content.readNBytes(MAX_BYTES));
    } catch (NoSuchFileException e) {
      return Json.MAPPER.createObjectNode();
    } catch (IOException e) {
      throw LocalFailures.of("read Docker's config file", e);
    } catch (JacksonException _) { // Its message could quote a password.
      throw unreadable("it is not JSON");
    }
  }

  /** Keys are hosts, or URLs in older files. */
  private static Optional<JsonNode> entry(JsonNode byRegistry, String registry) {
    return byRegistry
        .propertyStream()
        .filter(entry ->
            Reference.registryName(entry.getKey().replaceAll("^\\w+://|(?<!^)/.*", ""))
                .equals(registry))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private Optional<RegistryLogin> login(JsonNode entry) {
    return text(entry.path("identitytoken"))
        .map(token -> new RegistryLogin(null, null, token))
        .or(() -> text(entry.path("auth")).map(this::decode))
        .or(() ->
            text(entry.path("password"))
                .map(secret -> RegistryLogin.of(text(entry.path("username")).orElse(""), secret)));
  }

  private RegistryLogin decode(String auth) {
    String[] pair;
    try {
      pair = new String(Base64.getMimeDecoder().decode(auth), UTF_8).split(":", 2);
    } catch (IllegalArgumentException _) {
      pair = new String[0];
    }
    if (pair.length != 2) {
      throw unreadable("its auth for this registry is not user:password in base64");
    }
    // Those who write this by hand often let echo add a line's end.
    return RegistryLogin.of(pair[0], pair[1].replaceFirst("\r?\n$", ""));
  }

  /** A helper that is missing or has no login is no reason not to try without one. */
  private static Optional<RegistryLogin> ask(String name, String server) {
    String program = "docker-credential-" + name;
    try {
      Process helper =
          new ProcessBuilder(List.of(program, "get"))
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      var _ =
          helper
              .onExit()
              .orTimeout(HELPER_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .whenComplete((_, _) -> helper.toHandle().destroyForcibly());
      try (OutputStream question = helper.getOutputStream()) {
        question.write(server.getBytes(UTF_8));
      }
      JsonNode answer = Json.MAPPER.readTree(helper.getInputStream().readNBytes(MAX_BYTES));
      String user = text(answer.path("Username")).orElse("");
      return text(answer.path("Secret"))
          .map(secret ->
              user.equals("<token>")
                  ? new RegistryLogin(null, null, secret)
                  : RegistryLogin.of(user, secret));
    } catch (JacksonException noLogin) {
      return Optional.empty();
    } catch (IOException e) {
      Output.remark("Docker's config file names " + program + ", which could not be run.");
      return Optional.empty();
    }
  }

  private static Optional<String> text(JsonNode value) {
    return value.stringValueOpt().filter(text -> !text.isEmpty());
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
  }

  private CubbyException unreadable(String reason) {
    return new CubbyException(
        ErrorCode.INVALID,
        "Cannot read the logins in %s: %s.".formatted(file, reason),
        "Run docker login again, or point DOCKER_CONFIG at another folder.");
  }
}
