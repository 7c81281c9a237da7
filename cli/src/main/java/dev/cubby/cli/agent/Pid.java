package dev.cubby.cli.agent;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A process, told apart from a later one that is given its number. */
public record Pid(long pid, Instant startedAt) {
  /** A start is reckoned from the time of booting, which moves when the clock is set. */
  private static final Duration DRIFT = Duration.ofMinutes(1);

  private static final Duration GRACE = Duration.ofSeconds(5);

  static Pid of(ProcessHandle process) {
    return new Pid(process.pid(), process.info().startInstant().orElseGet(Instant::now));
  }

  /** Ends them and all that they have started. */
  static void end(List<Pid> pids) throws InterruptedException {
    List<Pid> all =
        pids.stream()
            .flatMap(pid -> pid.find().stream())
            .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
            .map(Pid::of)
            .distinct()
            .toList();
    all.forEach(pid -> pid.find().ifPresent(ProcessHandle::destroy));
    long deadline = System.nanoTime() + GRACE.toNanos();
    while (all.stream().anyMatch(Pid::lives)) {
      if (System.nanoTime() - deadline > 0) {
        all.forEach(pid -> pid.find().ifPresent(ProcessHandle::destroyForcibly));
      }
      Thread.sleep(50);
    }
  }

  boolean lives() {
    return find().isPresent();
  }

  /** A zombie, which some parents never collect, has no command. */
  Optional<ProcessHandle> find() {
    return ProcessHandle.of(pid)
        .filter(process -> {
          ProcessHandle.Info info = process.info();
          return info.command().isPresent()
              && info.startInstant()
                  .filter(at -> Duration.between(at, startedAt).abs().compareTo(DRIFT) < 0)
                  .isPresent();
        });
  }
}
