package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.io.Transport;

/** Docker Engine through its API, with its default network and no limits. */
final class DockerEngine implements Engine, AutoCloseable {
  private static final String IMAGE = "slim";
  private static final int FRAME_HEADER_BYTES = 8;

  private final Api api;
  private final ProcessHandle ancestor;

  /** The daemons are among the descendants of {@code ancestor}. */
  DockerEngine(Path socket, ProcessHandle ancestor) throws Exception {
    Transport transport = new Transport.TCPUnix(socket);
    this.api = new Api("http://localhost", request -> request.transport(transport));
    this.ancestor = ancestor;
  }

  String version() throws Exception {
    return Api.json(api.request("GET", "/version")).path("Version").asString();
  }

  @Override
  public Duration startToFirstOutput(Measurements.Action heard) throws Exception {
    return runToFirstOutput(IMAGE, COMMAND, OUTPUT, heard);
  }

  /** Docker's shortest way: the command is the container's own, and is heard as it prints. */
  Duration runToFirstOutput(
      String image, List<String> argv, String expected, Measurements.Action heard)
      throws Exception {
    long began = System.nanoTime();
    String container = "/containers/" + create(image, argv);
    var attached = new InputStreamResponseListener();
    api.request("POST", container + "/attach?stream=1&stdout=1").send(attached);
    attached.get(Api.TIMEOUT_SECONDS, TimeUnit.SECONDS);
    var started = new FutureTask<>(() -> Api.send(api.request("POST", container + "/start")));
    Thread.startVirtualThread(started);
    try (InputStream frames = attached.getInputStream()) {
      String output = firstFrame(frames);
      Duration took = Duration.ofNanos(System.nanoTime() - began);
      heard.run();
      started.get();
      int exitCode =
          Api.json(api.request("POST", container + "/wait")).path("StatusCode").asInt(-1);
      Engine.check(expected, Engine.succeeded(output, exitCode));
      Api.send(api.request("DELETE", container));
      return took;
    }
  }

  @Override
  public String startIdle() throws Exception {
    String id = create(IMAGE, List.of("sleep", "infinity"));
    Api.send(api.request("POST", "/containers/" + id + "/start"));
    return id;
  }

  @Override
  public String run(String id, List<String> argv) throws Exception {
    Request create =
        api.post(
            "/containers/" + id + "/exec",
            Map.of("Cmd", argv, "AttachStdout", true, "AttachStderr", true));
    String exec = "/exec/" + Api.json(create).path("Id").asString();
    byte[] frames = Api.send(api.post(exec + "/start", Map.of("Detach", false))).getContent();
    int exitCode = Api.json(api.request("GET", exec + "/json")).path("ExitCode").asInt(-1);
    return Engine.succeeded(firstFrame(new ByteArrayInputStream(frames)), exitCode);
  }

  /** Returns the new image's id. */
  String commit(String id) throws Exception {
    return Api.json(api.post("/commit?container=" + id, Map.of())).path("Id").asString();
  }

  void removeImage(String image) throws Exception {
    Api.send(api.request("DELETE", "/images/" + image));
  }

  @Override
  public void remove(String id) throws Exception {
    Api.send(api.request("DELETE", "/containers/" + id + "?force=1"));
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
    api.close();
  }

  private String create(String image, List<String> command) throws Exception {
    return Api.json(api.post("/containers/create", Map.of("Image", image, "Cmd", command)))
        .path("Id")
        .asString();
  }

  private static String firstFrame(InputStream frames) throws IOException {
    byte[] header = frames.readNBytes(FRAME_HEADER_BYTES);
    return header.length < FRAME_HEADER_BYTES
        ? ""
        : new String(frames.readNBytes(ByteBuffer.wrap(header).getInt(4)), UTF_8);
  }
}
