package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.io.Transport;
import tools.jackson.databind.JsonNode;

/** Docker Engine through its API, with its default network and no limits. */
final class DockerEngine implements Engine, AutoCloseable {
  private static final String IMAGE = "slim";
  private static final long TIMEOUT_SECONDS = 120;
  private static final int FRAME_HEADER_BYTES = 8;

  private final HttpClient http = new HttpClient();
  private final Transport socket;
  private final ProcessHandle ancestor;

  /** The daemons are among the descendants of {@code ancestor}. */
  DockerEngine(Path socket, ProcessHandle ancestor) throws Exception {
    this.socket = new Transport.TCPUnix(socket);
    this.ancestor = ancestor;
    http.start();
  }

  String version() throws Exception {
    return json(request("GET", "/version")).path("Version").asString();
  }

  /** Docker's shortest way: the command is the container's own, and is heard as it prints. */
  @Override
  public Duration startToFirstOutput() throws Exception {
    long began = System.nanoTime();
    String container = "/containers/" + create(COMMAND);
    var attached = new InputStreamResponseListener();
    request("POST", container + "/attach?stream=1&stdout=1").send(attached);
    attached.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    var started = new FutureTask<>(() -> send(request("POST", container + "/start")));
    Thread.startVirtualThread(started);
    try (InputStream frames = attached.getInputStream()) {
      String output = firstFrame(frames);
      Duration took = Duration.ofNanos(System.nanoTime() - began);
      started.get();
      Engine.check(output, json(request("POST", container + "/wait")).path("StatusCode").asInt(-1));
      send(request("DELETE", container));
      return took;
    }
  }

  @Override
  public String startIdle() throws Exception {
    String id = create(List.of("sleep", "infinity"));
    send(request("POST", "/containers/" + id + "/start"));
    return id;
  }

  @Override
  public void exec(String id) throws Exception {
    Request create =
        post(
            "/containers/" + id + "/exec",
            Map.of("Cmd", COMMAND, "AttachStdout", true, "AttachStderr", true));
    String exec = "/exec/" + json(create).path("Id").asString();
    byte[] frames = send(post(exec + "/start", Map.of("Detach", false))).getContent();
    int exitCode = json(request("GET", exec + "/json")).path("ExitCode").asInt(-1);
    Engine.check(firstFrame(new ByteArrayInputStream(frames)), exitCode);
  }

  @Override
  public void remove(String id) throws Exception {
    send(request("DELETE", "/containers/" + id + "?force=1"));
  }

  @Override
  public List<ProcessHandle> daemons() {
    return ancestor
        .descendants()
        .filter(process -> process.info().command().orElse("").matches(".*/(dockerd|containerd)"))
        .toList();
  }

  @Override
  public void close() throws Exception {
    http.stop();
  }

  private String create(List<String> command) throws Exception {
    return json(post("/containers/create", Map.of("Image", IMAGE, "Cmd", command)))
        .path("Id")
        .asString();
  }

  private static String firstFrame(InputStream frames) throws IOException {
    byte[] header = frames.readNBytes(FRAME_HEADER_BYTES);
    return header.length < FRAME_HEADER_BYTES
        ? ""
        : new String(frames.readNBytes(ByteBuffer.wrap(header).getInt(4)), UTF_8);
  }

  private Request request(String method, String path) {
    return http.newRequest("http://localhost" + path)
        .transport(socket)
        .method(method)
        .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  private Request post(String path, Map<String, ?> body) {
    return request("POST", path)
        .body(new BytesRequestContent("application/json", Json.MAPPER.writeValueAsBytes(body)));
  }

  private static JsonNode json(Request request) throws Exception {
    return Json.MAPPER.readTree(send(request).getContent());
  }

  private static ContentResponse send(Request request) throws Exception {
    ContentResponse response = request.send();
    if (response.getStatus() / 100 != 2) {
      throw new IOException(
          "Docker refused " + request.getPath() + ": " + response.getContentAsString());
    }
    return response;
  }
}
