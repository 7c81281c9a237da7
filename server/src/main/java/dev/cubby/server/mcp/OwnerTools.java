package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;
import static dev.cubby.server.mcp.Tool.Hint.READ_ONLY;

import dev.cubby.core.device.Devices;
import dev.cubby.core.environment.Environments;
import dev.cubby.sdk.DeviceList;
import dev.cubby.sdk.Doc;
import dev.cubby.sdk.EnvironmentList;
import dev.cubby.sdk.LeaseRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Set;

/** The tools for what the owner provides: environments and devices. */
final class OwnerTools {
  private OwnerTools() {}

  enum Action {
    LIST,
    ATTACH,
    RELEASE
  }

  record Leasing(
      @Doc("list: show the devices and who has each. attach: lease one. release: give it back.")
          Action action) {}

  static Tool environments(Environments environments) {
    return new Tool(
        "sandbox_environments",
        "List environments",
        """
        List the owner's named environments: variables, and private host:port endpoints such as a \
        staging database. A sandbox reaches those only if sandbox_start names its environment; \
        sandbox_status then shows whether each is reachable. Use it when the task needs a server on \
        the person's private network.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Shape.EMPTY,
        List.of(EnvironmentList.class),
        (caller, _) -> environments.list(caller));
  }

  static Tool device(Devices devices) {
    return new Tool(
        "sandbox_device",
        "Lease an Android device",
        """
        Lease one of the owner's Android phones or emulators to a sandbox, to install and test an \
        app on it. attach connects the sandbox's adb, after which adb commands in sandbox_exec \
        reach the device; message says whether that worked. A device is real and shared, has one \
        sandbox at a time, and no rewind undoes what you do on it. Release it when you are done; \
        the lease also ends with the sandbox.
        """,
        Set.of(IDEMPOTENT, OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(Leasing.class)).plus(Shape.of(LeaseRequest.class)),
        List.of(DeviceList.class),
        (caller, arguments) -> {
          LeaseRequest request = arguments.as(LeaseRequest.class);
          return switch (arguments.as(Leasing.class).action()) {
            case LIST -> devices.list(caller, request.platform());
            case ATTACH -> devices.attach(caller, Target.of(arguments), request);
            case RELEASE -> devices.release(caller, Target.of(arguments), request);
          };
        });
  }
}
