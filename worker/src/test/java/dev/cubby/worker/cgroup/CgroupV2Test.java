package dev.cubby.worker.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.runtime.Consumption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forms of v2's files, held against a plain folder so that a v1 machine checks them too. */
final class CgroupV2Test {
  @TempDir Path top;
  private Cgroup cgroup;

  @BeforeEach
  void place() throws IOException {
    cgroup =
        new CgroupV2(new Hierarchy(top, Files.createDirectories(top.resolve("a/b")), Set.of()));
  }

  @Test
  void writesLimitsWhereControllersExistAndReportsTheRest() throws IOException {
    for (String name : Set.of("cpu.max", "memory.max", "memory.swap.max")) {
      Files.createFile(cgroup.file(name));
    }

    cgroup.limitCpus(1.5);
    cgroup.limitMemory(1 << 20);
    cgroup.limitTasks(10);

    assertThat(cgroup.file("cpu.max")).hasContent("150000 100000");
    assertThat(cgroup.file("memory.max")).hasContent("1048576");
    assertThat(cgroup.file("memory.swap.max")).hasContent("0");
    assertThat(cgroup.enforcement()).isEqualTo(new Enforcement(2, true, true, true, false, false));
  }

  @Test
  void readsConsumptionWithoutTheIdleCache() throws IOException {
    Files.writeString(cgroup.file("memory.current"), "9000\n");
    Files.writeString(cgroup.file("memory.stat"), "active_file 1\ninactive_file 2000\n");
    Files.writeString(cgroup.file("cpu.stat"), "usage_usec 42999\nuser_usec 1\n");
    Files.writeString(cgroup.file("pids.current"), "3\n");
    assertThat(cgroup.consumption()).isEqualTo(new Consumption(7000, 42, 3));
  }

  @Test
  void itsCeilingIsTheTightestLimitAboveIt() throws IOException {
    Files.writeString(top.resolve("cpu.max"), "max 100000\n");
    Files.writeString(top.resolve("memory.max"), "5000\n");
    Files.writeString(top.resolve("a/cpu.max"), "25000 50000\n");
    Files.writeString(top.resolve("a/memory.max"), "max\n");
    Files.writeString(top.resolve("a/pids.max"), "70\n");
    Files.writeString(cgroup.file("pids.max"), "1\n");
    assertThat(cgroup.ceiling()).isEqualTo(new Ceiling(0.5, 5000, 70));
  }
}
