package dev.cubby.server.rest;

import dev.cubby.core.device.Devices;
import dev.cubby.sdk.Device;
import dev.cubby.sdk.DeviceList;
import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.LeaseRequest;
import dev.cubby.sdk.Removal;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of devices. */
final class DeviceRoutes {
  private DeviceRoutes() {}

  static List<Route> of(Devices devices) {
    return List.of(
        Route.of("GET /v1/devices", "listDevices", "List the project's devices, and who has each.")
            .returns(DeviceList.class, call -> devices.list(call.caller(), null)),
        Route.of(
                "POST /v1/devices",
                "registerDevice",
                "Register a device by its adb address. It needs an owner's key.")
            .body(DeviceRequest.class)
            .returns(
                Device.class,
                call -> devices.register(call.caller(), call.body(DeviceRequest.class))),
        Route.of(
                "DELETE /v1/devices/{deviceId}",
                "deleteDevice",
                "Forget a device, and end its lease.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    devices.delete(
                        call.caller(), call.path("deviceId"), call.query(DryRun.class).isSet())),
        Route.of(
                "POST /v1/sandboxes/{id}/devices/attach",
                "attachDevice",
                "Lease a device to a sandbox, and connect its adb. Safe to repeat.")
            .body(LeaseRequest.class)
            .returns(
                DeviceList.class,
                call ->
                    devices.attach(call.caller(), call.sandbox(), call.body(LeaseRequest.class))),
        Route.of(
                "POST /v1/sandboxes/{id}/devices/release",
                "releaseDevice",
                "End a sandbox's leases. Safe to repeat.")
            .body(LeaseRequest.class)
            .returns(
                DeviceList.class,
                call ->
                    devices.release(call.caller(), call.sandbox(), call.body(LeaseRequest.class))));
  }
}
