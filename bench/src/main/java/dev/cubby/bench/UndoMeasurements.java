package dev.cubby.bench;

import java.time.Duration;
import java.util.List;

/** Times checkpoints, forks and rewinds beside Docker's commit, each after a small change. */
final class UndoMeasurements {
  /** Seeded, so that both engines get the same bytes; its output shows that they did. */
  private static final String FILL =
      """
      import hashlib, os, random, sys
      files, size = map(int, sys.argv[1:])
      random.seed(1)
      digest = hashlib.sha256()
      os.mkdir("/data")
      for number in range(files):
          os.makedirs(f"/data/{number // 100}", exist_ok=True)
          content = random.randbytes(size)
          digest.update(content)
          with open(f"/data/{number // 100}/{number}", "wb") as file:
              file.write(content)
      print(digest.hexdigest())
      """;

  private static final List<String> FLUSH = List.of("sync", "--file-system", "/data");
  private static final List<String> READ_CHANGE = List.of("bash", "-c", "cat /data/change");

  private final UndoPlan plan;
  private final Machine machine;
  private final CubbyEngine cubby;
  private final DockerEngine docker;
  private int changes;

  record Times(
      Samples checkpoint,
      Samples checkpointOfATenth,
      Samples fork,
      Samples rewind,
      Samples commit,
      Samples run,
      Samples commitAndRun) {
    Times() {
      this(
          new Samples(),
          new Samples(),
          new Samples(),
          new Samples(),
          new Samples(),
          new Samples(),
          new Samples());
    }
  }

  UndoMeasurements(UndoPlan plan, Machine machine, CubbyEngine cubby, DockerEngine docker) {
    this.plan = plan;
    this.machine = machine;
    this.cubby = cubby;
    this.docker = docker;
  }

  Times measure() throws Exception {
    warmUp();
    String full = cubby.startIdle();
    String tenth = cubby.startIdle();
    String container = docker.startIdle();
    fill(cubby, tenth, plan.files() / 10);
    Engine.check(fill(cubby, full, plan.files()), fill(docker, container, plan.files()));

    Times times = new Times();
    for (int round = 0; round < plan.samples(); round++) {
      times.checkpoint().add(checkpoint(full, machine::awaitQuiet));
      times.checkpointOfATenth().add(checkpoint(tenth, machine::awaitQuiet));
    }
    for (int round = 0; round < plan.samples(); round++) {
      times.fork().add(fork(full, machine::awaitQuiet));
      times.rewind().add(rewind(full, machine::awaitQuiet));
    }
    for (int round = 0; round < plan.commits(); round++) {
      commitAndRun(container, times);
    }
    cubby.remove(full);
    cubby.remove(tenth);
    docker.remove(container);
    return times;
  }

  /** In a sandbox of its own, so that the measured ones start with no checkpoints. */
  private void warmUp() throws Exception {
    String sandbox = cubby.startIdle();
    fill(cubby, sandbox, 1);
    for (int round = 0; round < plan.warmUps(); round++) {
      fork(sandbox, () -> {});
      rewind(sandbox, () -> {});
    }
    cubby.remove(sandbox);
  }

  private Duration checkpoint(String sandbox, Measurements.Action pause) throws Exception {
    change(cubby, sandbox);
    pause.run();
    long began = System.nanoTime();
    cubby.checkpoint(sandbox);
    return since(began);
  }

  private Duration fork(String sandbox, Measurements.Action pause) throws Exception {
    String expected = change(cubby, sandbox);
    pause.run();
    long began = System.nanoTime();
    String fork = cubby.fork(sandbox);
    String output = cubby.run(fork, READ_CHANGE);
    Duration took = since(began);
    Engine.check(expected, output);
    cubby.remove(fork);
    return took;
  }

  private Duration rewind(String sandbox, Measurements.Action pause) throws Exception {
    String expected = change(cubby, sandbox);
    String checkpoint = cubby.checkpoint(sandbox);
    change(cubby, sandbox);
    pause.run();
    long began = System.nanoTime();
    cubby.rewind(sandbox, checkpoint);
    String output = cubby.run(sandbox, READ_CHANGE);
    Duration took = since(began);
    Engine.check(expected, output);
    return took;
  }

  private void commitAndRun(String container, Times times) throws Exception {
    docker.run(container, FLUSH); // What the last commit wrote must not slow this one.
    String expected = change(docker, container);
    machine.awaitQuiet();
    long began = System.nanoTime();
    String image = docker.commit(container);
    Duration commit = since(began);
    Duration run = docker.runToFirstOutput(image, READ_CHANGE, expected, () -> {});
    times.commit().add(commit);
    times.run().add(run);
    times.commitAndRun().add(commit.plus(run));
    docker.removeImage(image);
  }

  /** Returns the digest of what it wrote. */
  private String fill(Engine engine, String id, int files) throws Exception {
    String digest =
        engine.run(
            id,
            List.of(
                "python3",
                "-c",
                FILL,
                Integer.toString(files),
                Integer.toString(plan.fileBytes())));
    engine.run(id, FLUSH);
    return digest;
  }

  /** Returns what {@link #READ_CHANGE} must print from now on. */
  private String change(Engine engine, String id) throws Exception {
    changes++;
    return engine.run(id, List.of("bash", "-c", "echo " + changes + " | tee /data/change"));
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
