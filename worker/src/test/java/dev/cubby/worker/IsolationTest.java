package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.worker.oci.Crun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

final class IsolationTest {
  @RegisterExtension final TestMachine machine = new TestMachine();
  private SandboxRuntime runtime;
  private Shell shell;

  @BeforeEach
  void startSandbox() throws IOException {
    runtime = machine.startWorker().runtime();
    shell = new Shell(runtime.start(machine.spec()));
  }

  @Test
  void seesNoFileOrProcessOfTheHostOrOfAnotherSandbox(@TempDir Path host) throws IOException {
    Path marker = Files.createFile(host.resolve("marker"));
    new Shell(runtime.start(machine.spec()))
        .run("touch /tmp/theirs /dev/shm/theirs; sleep 600 >/dev/null 2>&1 &");

    for (Object path :
        new Object[] {marker, shell.address().socket(), "/tmp/theirs", "/dev/shm/theirs"}) {
      assertThat(shell.attempt("ls " + path).output()).contains("No such file");
    }
    assertThat(shell.run("ps -eo comm")).contains("guest").doesNotContain("java", "sleep");
    assertThat(shell.run("cat /proc/self/mountinfo")).doesNotContain("cubby-test-");
  }

  @Test
  void seesNothingOfTheHostsFirmwareOrVirtualDisks() throws IOException {
    List<String> masked =
        Stream.of("/sys/firmware", "/sys/devices/virtual/block", "/proc/acpi")
            .filter(folder -> Files.isDirectory(Path.of(folder)))
            .toList();
    assertThat(masked).isNotEmpty();

    for (String folder : masked) {
      assertThat(shell.run("ls -A " + folder)).isEmpty();
      assertThat(shell.run("grep ' %s ' /proc/self/mountinfo".formatted(folder)))
          .contains(Crun.usable().isPresent() ? "/empty " + folder + " ro" : folder + " ro");
    }
  }

  @Test
  void sharesNoNamespaceWithTheHost() throws IOException {
    for (String kind : new String[] {"user", "pid", "mnt", "net", "ipc", "uts", "cgroup"}) {
      String link = "/proc/self/ns/" + kind;
      assertThat(shell.run("readlink " + link))
          .startsWith(kind)
          .isNotEqualTo(Files.readSymbolicLink(Path.of(link)).toString());
    }
  }

  @Test
  void itsRootIsAnOrdinaryUserOnTheHost() {
    String mapping = "0 %d 65535".formatted(machine.installation().firstHostId());
    assertThat(shell.run("id -u; xargs < /proc/self/uid_map; xargs < /proc/self/gid_map").lines())
        .containsExactly("0", mapping, mapping);
  }

  @Test
  void ownsNoDeviceOfTheHost() {
    assertThat(shell.run("stat -c %U /dev/null /dev/zero /dev/tty /dev/urandom").lines())
        .containsOnly("nobody");
  }

  @Test
  @Tag("root")
  void itsCgroupAllowsOnlyPlainDevices() {
    Path list = Path.of("/sys/fs/cgroup/devices/devices.list");
    // Cgroup v2 has a BPF program instead, which cannot be read back.
    assertThat(shell.run("cat %s 2>/dev/null || echo none".formatted(list)))
        .contains(Files.exists(list) ? "c 1:3 rw" : "none")
        .doesNotContain("a *:*", "b *:* r");
  }

  @Test
  void hasOnlyTheCapabilitiesOfAPackageManager() {
    assertThat(shell.run("setpriv --dump | grep bounding"))
        .endsWith(
            ": chown,dac_override,fowner,fsetid,kill,setgid,setuid,setpcap,net_bind_service,"
                + "sys_chroot,audit_write,setfcap");
  }

  @Test
  void refusesNamespacesMountsDevicesAndChangesToItsNetwork() {
    for (String script :
        new String[] {"unshare -U true", "mknod /tmp/null c 1 3", "ip link set eth0 down"}) {
      assertThat(shell.attempt(script).output()).as(script).contains("not permitted");
    }
    assertThat(shell.attempt("mount -t tmpfs none /mnt").output()).contains("permission denied");
  }

  @Test
  void takesNoPacingOfTcpFromTheHost() {
    assertThat(shell.run("cat /proc/sys/net/ipv4/tcp_congestion_control")).startsWith("reno");
  }

  @Test
  void cannotWriteWhatTheHostShowsIt() {
    for (String file :
        new String[] {"/run/cubby/host/new", "/sys/new", "/proc/sys/user/max_inotify_watches"}) {
      assertThat(shell.attempt("touch " + file).output())
          .containsAnyOf("Read-only file system", "Permission denied");
    }
    assertThat(shell.attempt("chmod 755 /run/cubby/guest").output()).contains("Read-only");
    assertThat(shell.run("find /sys/fs/cgroup -name pids.max -printf 'found' -writable -print"))
        .isEqualTo("found");
  }

  @Test
  void filtersSystemCallsAndLetsDebuggersWork() {
    String output =
        shell.run(
            """
            cat > /tmp/calls.c <<'END'
            #define _GNU_SOURCE
            #include <errno.h>
            #include <signal.h>
            #include <stdio.h>
            #include <string.h>
            #include <sys/personality.h>
            #include <sys/ptrace.h>
            #include <sys/socket.h>
            #include <sys/syscall.h>
            #include <unistd.h>
            #define TRY(name, ...) \\
              printf(#name "=%s ", syscall(SYS_##name, __VA_ARGS__) < 0 ? strerrorname_np(errno) : "ok")
            int main(void) {
              TRY(keyctl, -1); TRY(add_key, 0, 0, 0, 0, 0); TRY(request_key, 0, 0, 0, 0);
              TRY(bpf, -1, 0, 0); TRY(perf_event_open, 0, 0, 0, 0, 0); TRY(setns, -1, 0);
              TRY(socket, AF_VSOCK, -1, 0); TRY(clone3, 0, 0); TRY(io_uring_setup, 0, 0);
              TRY(personality, ADDR_NO_RANDOMIZE);
              pid_t child = fork();
              if (child == 0) pause();
              TRY(ptrace, PTRACE_SEIZE, child, 0, 0);
              kill(child, SIGKILL);
            }
            END
            cc -o /tmp/calls /tmp/calls.c && /tmp/calls
            """);
    assertThat(output.split(" "))
        .containsExactly(
            "keyctl=EPERM",
            "add_key=EPERM",
            "request_key=EPERM",
            "bpf=EPERM",
            "perf_event_open=EPERM",
            "setns=EPERM",
            "socket=EPERM",
            "clone3=ENOSYS",
            "io_uring_setup=ENOSYS",
            "personality=ok",
            "ptrace=ok");
  }

  @Test
  void anOrdinaryUserHasSudoAndLowPorts() {
    Shell user = shell.as("user");
    assertThat(user.run("id -u; sudo id -u")).isEqualTo("1000\n0");
    assertThat(
            user.python(
                "import socket; print(socket.create_server(('0.0.0.0', 80)).getsockname()[1])"))
        .isEqualTo("80");
  }
}
