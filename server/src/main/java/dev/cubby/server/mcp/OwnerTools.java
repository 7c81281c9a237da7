package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;
import static dev.cubby.server.mcp.Tool.Hint.READ_ONLY;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.device.Devices;
import dev.cubby.core.environment.Environments;
import dev.cubby.core.secret.ProjectSecrets;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.DeviceList;
import dev.cubby.sdk.EnvironmentList;
import dev.cubby.sdk.LeaseRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SecretList;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools for what the owner provides: secrets, environments and devices. */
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

  record Injection(
      @Doc("The sandbox's id or name.") @Nullable String id,
      @Doc("The secrets to give it.") @Nullable List<String> names) {}

  static Tool secrets(ProjectSecrets secrets) {
    return new Tool(
        "sandbox_secrets",
        "List or inject secrets",
        """
        With no arguments, list the names of the owner's secrets, such as tokens and API keys. With \
        id and names, give those to the sandbox's later commands as environment variables: use \
        "$NAME", and restart a service that needs one. A secret with hosts is a placeholder in the \
        sandbox, which becomes the real value only in HTTPS request headers (Basic auth too) to those \
        hosts. Values show as asterisks in output; write none to a file. No tool takes or returns a \
        value: if one is missing, ask the person to set it in the dashboard, never in chat.
        """,
        Set.of(IDEMPOTENT),
        Scope.READ,
        Shape.of(Injection.class),
        List.of(SecretList.class),
        (caller, arguments) -> {
          Injection asked = arguments.as(Injection.class);
          List<String> names = requireNonNullElse(asked.names(), List.of());
          if (asked.id() == null && !names.isEmpty()) {
            throw CubbyException.invalid(
                "names needs a sandbox to inject them into.", "Pass its id too.");
          }
          if (asked.id() == null) {
            return secrets.list(caller);
          }
          return names.isEmpty()
              ? secrets.of(caller, asked.id())
              : secrets.inject(caller, asked.id(), names);
        });
  }

  static Tool environments(Environments environments) {
    return new Tool(
        "sandbox_environments",
        "List environments",
        """
        List the owner's named environments: variables, secrets, and private host:port endpoints such as a \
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
