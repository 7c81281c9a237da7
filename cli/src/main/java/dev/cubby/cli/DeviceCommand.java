package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Device;
import dev.cubby.sdk.DeviceList;
import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.LeaseRequest;
import dev.cubby.sdk.SandboxClient;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "device",
    description = "Register Android devices, and lend them to sandboxes.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DeviceCommand.Add.class,
      DeviceCommand.ListDevices.class,
      DeviceCommand.Attach.class,
      DeviceCommand.Release.class,
      DeviceCommand.Remove.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby device add pixel 192.168.1.20:5555", "  cubby device attach dev pixel"})
final class DeviceCommand {
  private DeviceCommand() {}

  @Command(
      name = "add",
      description = "Register a device, or change its address.",
      footer = "  cubby device add emulator localhost:5555")
  static final class Add extends ClientCommand {
    @Parameters(index = "0", paramLabel = "DEVICE", description = "A name for it.")
    String name = "";

    @Parameters(
        index = "1",
        paramLabel = "HOST:PORT",
        description = "Where the server reaches its adb daemon.")
    String address = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Device device = cubby.devices().register(new DeviceRequest(name, address, null));
      output.print(device, () -> Printable.line(device.deviceId()));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the devices, and who has each.",
      footer = "  cubby device ls")
  static final class ListDevices extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Device> devices = cubby.devices().list();
      Table table = new Table().row("DEVICE", "PLATFORM", "ADDRESS", "SANDBOX");
      devices.forEach(
          each -> table.row(each.deviceId(), each.platform(), each.address(), each.leasedBy()));
      output.print(new DeviceList(devices, null), table::toString);
      return 0;
    }
  }

  abstract static class Lease extends ClientCommand {
    @Mixin SandboxArgument sandbox = new SandboxArgument();

    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "DEVICE",
        description = "The device. Default: any.")
    @Nullable String deviceId;

    @Mixin Output output = new Output();

    abstract DeviceList call(SandboxClient client, LeaseRequest request);

    @Override
    final int run(CubbyClient cubby) throws IOException {
      DeviceList outcome = call(sandbox.in(cubby), new LeaseRequest(deviceId, null));
      output.print(outcome, () -> Printable.lines(requireNonNull(outcome.message())));
      return 0;
    }
  }

  @Command(
      name = "attach",
      description = "Lease a device to a sandbox, and connect its adb.",
      footer = "  cubby device attach dev && cubby exec dev -- adb shell getprop")
  static final class Attach extends Lease {
    @Override
    DeviceList call(SandboxClient client, LeaseRequest request) {
      return client.attachDevice(request);
    }
  }

  @Command(
      name = "release",
      description = "End a sandbox's leases.",
      footer = "  cubby device release dev")
  static final class Release extends Lease {
    @Override
    DeviceList call(SandboxClient client, LeaseRequest request) {
      return client.releaseDevice(request);
    }
  }

  @Command(
      name = "rm",
      description = "Forget a device, and end its lease.",
      footer = "  cubby device rm pixel")
  static final class Remove extends ClientCommand {
    @Parameters(paramLabel = "DEVICE", description = "The device.")
    String deviceId = "";

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      output.removal(
          dryRun ? cubby.devices().deleteDryRun(deviceId) : cubby.devices().delete(deviceId));
      return 0;
    }
  }
}
