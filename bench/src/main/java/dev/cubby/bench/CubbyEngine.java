package dev.cubby.bench;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A running installation, through its authenticated HTTP API. */
final class CubbyEngine implements Engine, AutoCloseable {
  private static final Map<String, Long> PATIENTLY = Map.of("waitSec", Api.TIMEOUT_SECONDS);

  private final Path data;
  private final String url;
  private final String bearer;
  private final Api api;

  CubbyEngine(Path data) throws Exception {
    this.data = data;
    url = Files.readString(data.resolve("server.url")).strip() + "/v1/sandboxes";
    bearer = "Bearer " + Files.readString(data.resolve("owner.key")).strip();
    api = new Api(url, request -> request.headers(headers -> headers.put("Authorization", bearer)));
  }

  Path data() {
    return data;
  }

  /** That of its sandboxes. */
  String url() {
    return url;
  }

  String bearer() {
    return bearer;
  }

  @Override
  public Duration startToFirstOutput(Measurements.Action heard) throws Exception {
    long began = System.nanoTime();
    String id = startIdle();
    exec(id);
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    heard.run();
    remove(id);
    return took;
  }

  @Override
  public String startIdle() throws Exception {
    return ready(Api.json(api.post("", PATIENTLY)));
  }

  @Override
  public String run(String id, List<String> argv) throws Exception {
    JsonNode result =
        Api.json(
            api.post(
                "/" + id + "/processes", Map.of("argv", argv, "waitSec", Api.TIMEOUT_SECONDS)));
    return Engine.succeeded(result.path("stdout").asString(), result.path("exitCode").asInt(-1));
  }

  /** Runs a web service, and returns its preview. */
  URI serve(String id, int port, String cmd) throws Exception {
    JsonNode wired =
        Api.json(
            api.post(
                "/" + id + "/services",
                Map.of("name", "web", "port", port, "web", true, "cmd", cmd)));
    if (!wired.at("/services/0/state").asString().equals("running")) {
      throw new IllegalStateException("A service does not run: " + wired);
    }
    return URI.create(wired.path("webUrl").asString());
  }

  /** Returns its id, once it holds all the files. */
  String checkpoint(String id) throws Exception {
    JsonNode saved = Api.json(api.post("/" + id + "/checkpoints", PATIENTLY));
    if (!saved.path("ready").asBoolean()) {
      throw new IllegalStateException("A checkpoint is not ready: " + saved);
    }
    return saved.path("checkpoint").asString();
  }

  void freeze(String id) throws Exception {
    Engine.check(
        "frozen", Api.json(api.request("POST", "/" + id + "/freeze")).path("status").asString());
  }

  String fork(String id) throws Exception {
    return ready(Api.json(api.post("/" + id + "/fork", PATIENTLY)).at("/sandboxes/0"));
  }

  void rewind(String id, String checkpoint) throws Exception {
    ready(
        Api.json(
            api.post(
                "/" + id + "/rewind",
                Map.of("checkpoint", checkpoint, "waitSec", Api.TIMEOUT_SECONDS))));
  }

  @Override
  public void remove(String id) throws Exception {
    Api.send(api.request("DELETE", "/" + id));
  }

  @Override
  public List<ProcessHandle> daemons() throws IOException {
    String id = Json.MAPPER.readTree(data.resolve("installation.json")).path("id").asString();
    List<ProcessHandle> daemons = new ArrayList<>();
    for (String part : List.of("up", "server", "worker")) {
      String pid = Files.readString(Path.of("/run/cubby", id, part + ".pid"));
      daemons.add(ProcessHandle.of(Long.parseLong(pid.strip())).orElseThrow());
    }
    return daemons;
  }

  @Override
  public void close() throws Exception {
    api.close();
  }

  private static String ready(JsonNode sandbox) {
    if (!sandbox.path("status").asString().equals("ready")) {
      throw new IllegalStateException("A sandbox is not ready: " + sandbox);
    }
    return sandbox.path("id").asString();
  }
}
