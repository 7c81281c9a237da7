package dev.cubby.sdk;

import java.util.List;

/** The calls on a project's devices. Registering and removing them needs an owner's key. */
public final class DeviceClient {
  private static final Route DEVICES = Route.of("/v1/devices");

  private final Transport transport;

  DeviceClient(Transport transport) {
    this.transport = transport;
  }

  public List<Device> list() {
    return transport.get(DEVICES, DeviceList.class).devices();
  }

  public Device register(DeviceRequest request) {
    return transport.post(DEVICES, request, Device.class);
  }

  public Removal delete(String deviceId) {
    return transport.delete(DEVICES.id("device", deviceId), Removal.class);
  }

  /** Says what {@link #delete} would end. */
  public Removal deleteDryRun(String deviceId) {
    return transport.delete(DEVICES.id("device", deviceId).with("dryRun", true), Removal.class);
  }
}
