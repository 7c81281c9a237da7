package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Debian's docker-registry on loopback. Those in one folder hold the same images. */
final class TestRegistry implements AutoCloseable {
  static final String USER = "someone";
  static final String PASSWORD = "s3cret: ü";

  private static final String BCRYPT =
      "$2b$04$.qiw5KJtZPMzWGRPJRWKHe9PQhd6aKtwrZ1U1CQx1m8kWYDbApAci";

  /** A login as Google's registries take it, with <code>{}</code> for its key file. */
  private static final String SERVICE_ACCOUNT =
      "_json_key:$2y$04$abcdefghijklmnopqrstuutr6uBxwmhiMXYg1Jf.d5qdcCCHvNvzy";

  private static final Pattern LISTENING = Pattern.compile("listening on (127\\.0\\.0\\.1:\\d+)");

  private final Process process;
  private final String host;

  private TestRegistry(Path folder, Map<String, Object> auth, @Nullable TokenService tls)
      throws IOException {
    Map<String, Object> http = new HashMap<>(Map.of("addr", "127.0.0.1:0"));
    if (tls != null) {
      http.put("tls", Map.of("certificate", tls.certificate() + "", "key", tls.key() + ""));
    }
    Map<String, Object> config = new HashMap<>(Map.of("version", "0.1", "http", http));
    config.put("storage", Map.of("filesystem", Map.of("rootdirectory", folder + "/storage")));
    if (!auth.isEmpty()) {
      config.put("auth", auth);
    }
    Path file = Files.createTempFile(folder, "registry", ".yml");
    Path log = Files.createTempFile(folder, "registry", ".log");
    Files.write(file, Json.MAPPER.writeValueAsBytes(config));
    ProcessBuilder command = new ProcessBuilder("docker-registry", "serve", file.toString());
    command.environment().clear();
    process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    await()
        .atMost(SandboxFixture.PATIENCE)
        .until(() -> !process.isAlive() || LISTENING.matcher(Outcome.text(log)).find());
    Matcher listening = LISTENING.matcher(Outcome.text(log));
    assertThat(listening.find()).as(Outcome.text(log)).isTrue();
    host = listening.group(1);
  }

  /** The only kind that {@link #push} works on. */
  static TestRegistry open(Path folder) throws IOException {
    return new TestRegistry(folder, Map.of(), null);
  }

  static TestRegistry withPassword(Path folder) throws IOException {
    Path users =
        Files.writeString(
            folder.resolve("htpasswd"), USER + ":" + BCRYPT + "\n" + SERVICE_ACCOUNT + "\n");
    return new TestRegistry(
        folder, Map.of("htpasswd", Map.of("realm", "test", "path", users.toString())), null);
  }

  static TestRegistry withTokens(Path folder, TokenService tokens) throws IOException {
    Map<String, String> service =
        Map.of(
            "realm",
            tokens.realm(),
            "service",
            TokenService.NAME,
            "issuer",
            TokenService.NAME,
            "rootcertbundle",
            tokens.certificate().toString());
    return new TestRegistry(folder, Map.of("token", service), null);
  }

  /** With the token service's own certificate. */
  static TestRegistry withTls(Path folder, TokenService tokens) throws IOException {
    return new TestRegistry(folder, Map.of(), tokens);
  }

  String host() {
    return host;
  }

  /** Under the tag {@code v1}, in an index that lists an image for another machine first. */
  void push(String repository, TestImage image, String family) throws Exception {
    String base = "http://%s/v2/%s/".formatted(host, repository);
    List<TestImage> platforms = List.of(image.forAnotherMachine(), image);
    try (HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      for (TestImage each : platforms) {
        for (byte[] blob : each.blobs(family)) {
          String upload =
              send(http, "POST", base + "blobs/uploads/", "text/plain", new byte[0])
                  .headers()
                  .firstValue("Location")
                  .orElseThrow();
          send(
              http,
              "PUT",
              upload + "&digest=" + TestImage.digest(blob),
              "application/octet-stream",
              blob);
        }
        byte[] manifest = each.manifest(family);
        send(http, "PUT", base + "manifests/" + TestImage.digest(manifest), family, manifest);
      }
      String type = family.equals(TestImage.OCI) ? TestImage.OCI_INDEX : TestImage.DOCKER_INDEX;
      byte[] index =
          TestImage.index(type, platforms.stream().map(each -> each.entry(family)).toList());
      send(http, "PUT", base + "manifests/v1", type, index);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static HttpResponse<String> send(
      HttpClient http, String method, String url, String type, byte[] body) throws Exception {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", type)
                .method(method, BodyPublishers.ofByteArray(body))
                .build(),
            BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isBetween(201, 202);
    return response;
  }
}
