package dev.cubby.bench;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Json;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A running installation, through its authenticated HTTP API. */
final class CubbyEngine implements Engine, AutoCloseable {
  private final Path data;
  private final CubbyClient cubby;

  CubbyEngine(Path data) throws IOException {
    this.data = data;
    cubby =
        CubbyClient.create(
            Files.readString(data.resolve("server.url")),
            Files.readString(data.resolve("owner.key")));
  }

  @Override
  public Duration startToFirstOutput() {
    long began = System.nanoTime();
    String id = startIdle();
    exec(id);
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    remove(id);
    return took;
  }

  @Override
  public String startIdle() {
    Sandbox sandbox = cubby.start(StartRequest.builder().build());
    if (sandbox.status() != SandboxStatus.READY) {
      throw new IllegalStateException(
          "A sandbox is " + sandbox.status() + ": " + sandbox.statusReason());
    }
    return sandbox.id();
  }

  @Override
  public void exec(String id) {
    ExecResult result = cubby.sandbox(id).exec(ExecRequest.program(COMMAND).build());
    Engine.check(result.stdout(), result.exitCode());
  }

  @Override
  public void remove(String id) {
    cubby.sandbox(id).stop();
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
  public void close() {
    cubby.close();
  }
}
