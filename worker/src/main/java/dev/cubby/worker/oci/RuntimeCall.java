package dev.cubby.worker.oci;

import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.PinnedProcess;
import dev.cubby.worker.linux.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs runc or crun once, on a throwaway thread that alone sees the bundle and the mounted disk.
 * Afterwards nothing of that runtime is left, not even its state.
 */
final class RuntimeCall {
  private static final Duration STRAY_DEADLINE = Duration.ofSeconds(10);

  private final Program program;
  private final RunFolder files;
  private final CgroupParent cgroups;
  private final Duration deadline;
  private final Bundle bundle;

  RuntimeCall(Program program, RunFolder files, CgroupParent cgroups, Settings settings) {
    this.program = program;
    this.files = files;
    this.cgroups = cgroups;
    this.deadline = settings.get(Settings.START_TIMEOUT);
    this.bundle = new Bundle(files.stage());
  }

  /** Ends any runtime that a dead worker left running, before it makes what nobody would remove. */
  static void endStrays(RunFolder files) throws IOException {
    List<String> ours = List.of("--bundle", files.stage().toString());
    for (ProcessHandle candidate : ProcessHandle.allProcesses().toList()) {
      List<String> arguments = candidate.info().arguments().map(List::of).orElse(List.of());
      if (Collections.indexOfSubList(arguments, ours) >= 0) {
        try (PinnedProcess stray = PinnedProcess.of((int) candidate.pid()).orElse(null)) {
          if (stray != null && candidate.destroyForcibly() && !stray.awaitExit(STRAY_DEADLINE)) {
            throw new IOException(
                "The runtime with process id %d does not end".formatted(stray.pid()));
          }
        }
      }
    }
  }

  Bundle bundle() {
    return bundle;
  }

  /** Joins the network, and mounts a bundle that lacks only its root and its configuration. */
  void stage(Namespaces own, Descriptor network) throws IOException {
    own.joinNetwork(network);
    own.renewProc();
    own.mountTmpfs(bundle.folder());
    // Only the owner of a network namespace may mount its sysfs, and that is not the sandbox.
    own.mountSysfs(Files.createDirectory(bundle.sysfs()));
    own.bindProgram(files.guest(), Files.createFile(bundle.guest()));
  }

  /** Returns the id of the container's first process, which writes to {@code output}. */
  int run(
      Namespaces own,
      Engine.Launch launch,
      ObjectNode config,
      Descriptor network,
      Descriptor output)
      throws IOException {
    config.withArray("/process/env").add("CUBBY_TOKEN=" + launch.token());
    // runc refuses to bind anything below /proc.
    if (program == Program.CRUN) {
      ContainerConfig.maskFoldersWith(config, files.empty());
    }
    Program first = program;
    List<String> arguments = new ArrayList<>(arguments(launch.name()));
    if (program == Program.CRUN && cgroups.preparedByHand(launch.name(), own)) {
      arguments.addFirst("--cgroup-manager=disabled");
      first = Program.SH;
      arguments = launch.cgroup().scriptToRun(program, arguments);
    } else {
      config.withObject("/linux").put("cgroupsPath", cgroups.pathForRuntime(launch.name(), own));
    }
    config
        .withArray("/linux/namespaces")
        .addObject()
        .put("type", "network")
        .put("path", network.pathForOthers().toString());
    Files.write(bundle.config(), Json.MAPPER.writeValueAsBytes(config));
    // Made after joining, as a socket gives its holder a view of the network in which it was made.
    try (Descriptor listener = files.listen(launch.name())) {
      if (!first.succeedsWith(output, listener, arguments, deadline)) {
        String log = Files.exists(bundle.log()) ? Kernel.read(bundle.log()) : output.head();
        throw new IOException(program.command() + " failed: " + log);
      }
    }
    return Integer.parseInt(Kernel.read(bundle.pidFile()));
  }

  private List<String> arguments(String name) {
    return List.of(
        "--root=" + bundle.state(),
        "--log=" + bundle.log(),
        "run",
        "--detach",
        // A keyring for each would use up the quota of the host id that all sandboxes share.
        "--no-new-keyring",
        "--preserve-fds=1",
        "--pid-file=" + bundle.pidFile(),
        "--bundle",
        bundle.folder().toString(),
        name);
  }
}
