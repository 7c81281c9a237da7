package dev.cubby.core.device;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Address;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Device;
import dev.cubby.sdk.DeviceList;
import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.LeaseRequest;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What callers can do with devices. A lease lasts until it is released or its sandbox ends. */
public final class Devices {
  private static final String ANDROID = "android";
  private static final int MAX_PER_PROJECT = 200;
  private static final int NO_ADB = 127;
  private static final Duration ADB_TIMEOUT = Duration.ofSeconds(20);
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9-]{0,39}");

  private final Context context;
  private final Store store;
  private final Sandboxes sandboxes;
  private final Processes processes;

  public Devices(Context context, Sandboxes sandboxes, Processes processes) {
    this.context = context;
    this.store = context.store();
    this.sandboxes = sandboxes;
    this.processes = processes;
  }

  /** With {@code platform}, only those that have it. */
  public DeviceList list(Caller caller, @Nullable String platform) {
    return new DeviceList(
        shown(caller, matching(all(caller), new LeaseRequest(null, platform))), null);
  }

  /** Only an owner may, since this opens an address of the private network. */
  public Device register(Caller caller, DeviceRequest request) {
    caller.require(Scope.OWNER);
    String name = request.deviceId().strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name a device.".formatted(Texts.abbreviate(name, 50)),
          "Use up to 40 letters, digits and hyphens.");
    }
    requireAndroid(request.platform());
    Address address = Address.parse(request.address(), DeviceTable.PORT);
    store.change(db -> {
      boolean full =
          DeviceTable.lock(db, caller.project()).stream()
                  .filter(other -> !other.deviceId().equals(name))
                  .count()
              >= MAX_PER_PROJECT;
      if (full) {
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "A project has at most %d devices.".formatted(MAX_PER_PROJECT),
            "Remove one.");
      }
      if (DeviceTable.isTaken(db, address, caller.project(), name)) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Another device is registered at %s.".formatted(address),
            "Remove that one first.");
      }
      DeviceTable.put(db, caller.project(), name, ANDROID, address);
    });
    return matching(all(caller), new LeaseRequest(name, null)).getFirst();
  }

  public Removal delete(Caller caller, String deviceId, boolean dryRun) {
    caller.require(Scope.OWNER);
    Device device = matching(all(caller), new LeaseRequest(deviceId, null)).getFirst();
    if (dryRun) {
      String lease =
          device.leasedBy() == null
              ? ""
              : ", which sandbox %s is using".formatted(device.leasedBy());
      return new Removal(
          device.deviceId(), true, "The registration of %s%s.".formatted(device.deviceId(), lease));
    }
    store.change(db -> DeviceTable.delete(db, caller.project(), device.deviceId()));
    return new Removal(device.deviceId(), false, null);
  }

  /**
   * Leases a device and connects the sandbox's adb to it. A repeated call gives the same device,
   * and connects again.
   */
  public DeviceList attach(Caller caller, String reference, LeaseRequest request) {
    SandboxId sandbox = sandboxes.use(caller, reference).row().id();
    Device device = store.write(db -> lease(db, caller, sandbox, request));
    String connect = "adb connect " + device.serial();
    // adb calls a connection that was cut "already connected", and is slow to mend it.
    String mend =
        "[ \"$(adb -s %1$s get-state 2>/dev/null)\" = device ] || adb disconnect %1$s >/dev/null 2>&1; "
            .formatted(device.serial());
    ExecResult adb = adb(caller, sandbox, mend + connect);
    String said = (adb.stdout() + " " + adb.stderr()).strip();
    String message;
    if (Objects.equals(adb.exitCode(), NO_ADB)) {
      message = "The sandbox has the device, but no adb. Run: apt-get install -y adb && " + connect;
    } else if (adb.stdout().contains("connected to")) {
      message =
          "adb is connected to %s. After a wake or a rewind, attach again."
              .formatted(device.serial());
    } else {
      message =
          "The sandbox has the device, but adb said: %s\nAsk the owner whether the device is on, and whether it asks to allow debugging. Then attach again."
              .formatted(Texts.abbreviate(said, 300));
    }
    return new DeviceList(
        shown(caller, matching(all(caller), new LeaseRequest(device.deviceId(), null))), message);
  }

  /** Ends leases, and with them the sandbox's connections to those devices. It wakes nothing. */
  public DeviceList release(Caller caller, String reference, LeaseRequest request) {
    caller.require(Scope.WRITE);
    SandboxId sandbox = sandboxes.find(caller, reference).id();
    List<String> released =
        store.write(db -> {
          List<String> held =
              matching(DeviceTable.lock(db, caller.project()), request).stream()
                  .filter(device -> sandbox.value().equals(device.leasedBy()))
                  .map(Device::deviceId)
                  .toList();
          held.forEach(name -> setHolder(db, caller, sandbox, name, false));
          return held;
        });
    return new DeviceList(
        shown(caller, all(caller)),
        released.isEmpty()
            ? "The sandbox had no such device."
            : "Released %s.".formatted(String.join(", ", released)));
  }

  private Device lease(Sql db, Caller caller, SandboxId sandbox, LeaseRequest request) {
    List<Device> wanted = matching(DeviceTable.lock(db, caller.project()), request);
    if (wanted.isEmpty()) {
      throw CubbyException.notFound(
          "This project has no device.",
          "The owner registers one with: cubby device add NAME HOST:PORT");
    }
    Optional<Device> had =
        wanted.stream().filter(device -> sandbox.value().equals(device.leasedBy())).findFirst();
    if (had.isPresent()) {
      return had.get();
    }
    Device free =
        wanted.stream()
            .filter(device -> device.leasedBy() == null)
            .findFirst()
            .orElseThrow(() ->
                new CubbyException(
                    ErrorCode.CONFLICT,
                    "No such device is free: sandbox %s has %s."
                        .formatted(wanted.getFirst().leasedBy(), wanted.getFirst().deviceId()),
                    "Wait until it is released, or ask the person whether you may release it."));
    setHolder(db, caller, sandbox, free.deviceId(), true);
    return free;
  }

  private void setHolder(Sql db, Caller caller, SandboxId sandbox, String name, boolean holds) {
    DeviceTable.setHolder(db, caller.project(), name, holds ? sandbox : null);
    StepTable.add(
        db,
        sandbox,
        NewStep.done(NewStep.Kind.DEVICE, caller.name(), (holds ? "Attach " : "Release ") + name),
        context.now());
  }

  private ExecResult adb(Caller caller, SandboxId sandbox, String command) {
    return processes.exec(
        caller, sandbox.value(), ExecRequest.shell(command).timeout(ADB_TIMEOUT).build());
  }

  private List<Device> all(Caller caller) {
    return store.read(db -> DeviceTable.all(db, caller.project()));
  }

  private static List<Device> matching(List<Device> all, LeaseRequest request) {
    requireAndroid(request.platform());
    String name = request.deviceId();
    List<Device> found =
        all.stream()
            .filter(device -> name == null || device.deviceId().equalsIgnoreCase(name.strip()))
            .toList();
    if (name != null && found.isEmpty()) {
      throw CubbyException.notFound(
          "There is no device \"%s\" in this project.".formatted(Texts.abbreviate(name, 50)),
          "List the devices to see their ids.");
    }
    return found;
  }

  private static void requireAndroid(@Nullable String platform) {
    if (platform != null && !platform.strip().equalsIgnoreCase(ANDROID)) {
      throw CubbyException.invalid(
          "Cubby lends no %s devices.".formatted(Texts.abbreviate(platform, 30)),
          "Pass android, or leave out platform.");
    }
  }

  private static List<Device> shown(Caller caller, List<Device> devices) {
    return caller.may(Scope.OWNER)
        ? devices
        : devices.stream()
            .map(device ->
                new Device(
                    device.deviceId(), device.platform(), device.serial(), device.leasedBy(), null))
            .toList();
  }
}
