package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class LimitsTest {
  @RegisterExtension final TestMachine machine = new TestMachine();
  private SandboxRuntime runtime;

  @BeforeEach
  void startWorker() throws IOException {
    runtime = machine.startWorker().runtime();
  }

  @Test
  void aMemoryHogIsKilledAndTheSandboxLivesOn() {
    Shell shell = start(new Limits(1, 64L << 20, 64, 1L << 30));

    Shell.Result hog = shell.attempt("exec python3 -c 'b\"x\" * (256 << 20)'");

    assertThat(hog.exit().code()).isEqualTo(137);
    assertThat(hog.exit().outOfMemory()).isTrue();
    assertThat(shell.run("echo alive")).isEqualTo("alive");
  }

  @Test
  void forkingStopsAtTheLimitAndANeighbourIsUnharmed() {
    Shell neighbour = start(TestMachine.ROOMY);
    assertThat(start(new Limits(1, 256L << 20, 40, 1L << 30)).forkToTheLimit()).isBetween(35, 72);
    assertThat(neighbour.run("(echo unharmed)")).isEqualTo("unharmed");
  }

  @Test
  void aBusyLoopGetsNoMoreThanItsShareOfACpu() {
    String share =
        start(new Limits(0.25, 256L << 20, 64, 1L << 30))
            .python(
                """
                import time
                wall, cpu = time.monotonic(), time.process_time()
                while time.monotonic() - wall < 1: pass
                print((time.process_time() - cpu) / (time.monotonic() - wall))
                """);
    assertThat(Double.parseDouble(share)).isLessThan(0.35);
  }

  @Test
  void terminalsAndInotifyRunOutInOneSandboxAlone() throws IOException {
    String exhaust =
        """
        import ctypes, os, signal
        libc = ctypes.CDLL(None)
        def count(make): return next(n for n in range(10_000) if make() < 0)
        print(count(lambda: libc.posix_openpt(os.O_RDWR)), count(libc.inotify_init), flush=True)
        if os.fork() == 0:
            os.closerange(0, 3)
            signal.pause()
        """;
    long share = Math.ceilDiv(Kernel.inotifyLimit("instances"), 4);
    assertThat(start(TestMachine.ROOMY).python(exhaust)).isEqualTo("128 " + share);
    assertThat(start(TestMachine.ROOMY).python(exhaust)).isEqualTo("128 " + share);
  }

  @Test
  void eachTmpfsFillsUpInOneSandboxAlone() {
    String fill =
        "for folder in /dev/shm /dev /run/cubby; do cat /dev/zero 2>&1 >$folder/full | grep -c 'No"
            + " space'; done | xargs";
    Limits limits = new Limits(1, 1L << 30, 64, 1L << 30);

    assertThat(start(limits).run(fill)).isEqualTo("1 1 1");
    assertThat(start(limits).run("echo room | tee /dev/shm/a /dev/a /run/cubby/a"))
        .isEqualTo("room");
  }

  @Test
  void allSandboxesTogetherLeaveTheHostAReserve() throws IOException {
    long memory = Kernel.field(Path.of("/proc/meminfo"), "MemTotal:") * 1024;
    assertThat(parentLimit("memory.limit_in_bytes", "memory.max"))
        .isLessThan(memory)
        .isBetween(runtime.capacity().memoryBytes() - 65_536, runtime.capacity().memoryBytes());
    assertThat(parentLimit("pids.max")).isLessThan(Kernel.sysctl("kernel.pid_max").orElseThrow());
  }

  private long parentLimit(String... names) throws IOException {
    List<Path> files =
        machine.cgroups().stream()
            .flatMap(parent -> List.of(names).stream().map(parent::resolve))
            .filter(Files::exists)
            .toList();
    assertThat(files).hasSize(1);
    return Kernel.number(files.getFirst()).orElseThrow();
  }

  private Shell start(Limits limits) {
    return new Shell(runtime.start(machine.spec(limits)));
  }
}
