package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.DESTRUCTIVE;
import static dev.cubby.server.mcp.Tool.Hint.IDEMPOTENT;
import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;
import static dev.cubby.server.mcp.Tool.Hint.READ_ONLY;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.expose.ExposedPorts;
import dev.cubby.core.shell.ShellSandbox;
import dev.cubby.core.shell.ShellSandboxes;
import dev.cubby.core.workspace.Workspaces;
import dev.cubby.sdk.ExposeRequest;
import dev.cubby.sdk.ExposedPort;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.WorkspaceList;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shell toolset's tools for sandboxes, ports and workspaces. */
final class ShellTools {
  private ShellTools() {}

  record Creating(
      @Doc(
              "The id of a workspace to go on in, from workspace_list or an earlier sandbox. Leave"
                  + " it out for a new, empty one.")
          @JsonProperty("workspace_id")
          @Nullable String workspace,
      @Doc(
              "Its memory limit with a unit, such as 512m or 4g. Default: the owner's, normally 2g."
                  + " A sandbox that already runs keeps its own, and another value is refused.")
          @Nullable String memory) {}

  record Exposing(
      @Doc(
              "The TCP port in the sandbox, 1 to 65535. Its server may be bound to 127.0.0.1, ::1"
                  + " or 0.0.0.0.")
          @JsonProperty("sandbox_port")
          int sandboxPort,
      @Doc(
              "The IP address to listen on, of the machine that runs Cubby (default 127.0.0.1). Any"
                  + " but loopback lets others in, and is refused unless the owner has allowed it.")
          @Nullable String host,
      @Doc("The port to listen on, 1024 to 65535. Default: a free one.") @JsonProperty("host_port")
          @Nullable Integer hostPort) {}

  record Destroying(
      @Doc("Destroy nothing; only say what would be lost.") @Nullable Boolean dryRun) {}

  static Tool create(ShellSandboxes sandboxes) {
    return new Tool(
        "sandbox_create",
        "Create a sandbox",
        """
        Create an isolated Linux computer (Debian with git, curl, Python, Node and a C toolchain, \
        unless the owner chose otherwise), or get back to earlier work. Without workspace_id, each \
        call makes a new, empty workspace. With it, the sandbox has that workspace's files and \
        packages, and if one already runs there it is returned with status reused. It can reach \
        the public internet, but not the person's files or private network. It is destroyed after \
        24 idle hours by default (see expiresAt); its workspace stays. Commands sent while it is \
        still creating wait for it.
        """,
        Set.of(),
        Scope.WRITE,
        Shape.of(Creating.class),
        List.of(ShellSandboxes.Creation.class),
        (caller, arguments) -> {
          Creating creating = arguments.as(Creating.class);
          return sandboxes.create(caller, creating.workspace(), creating.memory());
        });
  }

  static Tool list(ShellSandboxes sandboxes) {
    return new Tool(
        "sandbox_list",
        "List sandboxes",
        """
        List the project's sandboxes that have not been destroyed, other conversations' included, \
        newest first. A failed one stays listed until you destroy it. Use it to check the \
        connection, or to find a sandbox again. It wakes nothing and costs nothing.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Shape.EMPTY,
        List.of(ShellSandboxes.Listing.class),
        (caller, _) -> sandboxes.list(caller));
  }

  static Tool get(ShellSandboxes sandboxes) {
    return new Tool(
        "sandbox_get",
        "Describe a sandbox",
        """
        Describe a sandbox: its status, workspace, memory and expiry, with the owner's current \
        instructions. Use it before you go on in a sandbox from earlier. Looking does not put off \
        its expiry.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        ShellTarget.SHAPE,
        List.of(ShellSandbox.class),
        (caller, arguments) -> sandboxes.get(caller, ShellTarget.of(arguments)));
  }

  static Tool expose(ExposedPorts ports) {
    return new Tool(
        "sandbox_expose",
        "Expose a port",
        """
        Let the person reach a server in the sandbox: maps a TCP port of the machine that runs \
        Cubby to it, and returns that host and hostPort. There is no authentication and no TLS, so \
        anyone who can reach that address can use the server. The mapping ends with the sandbox, \
        and its traffic does not put off expiry. The same request gives the same mapping. While \
        nothing listens in the sandbox, connections are closed at once.
        """,
        Set.of(IDEMPOTENT, OPEN_WORLD),
        Scope.WRITE,
        ShellTarget.SHAPE.plus(Shape.of(Exposing.class)),
        List.of(ExposedPort.class),
        (caller, arguments) -> {
          Exposing exposing = arguments.as(Exposing.class);
          return ports.expose(
              caller,
              ShellTarget.of(arguments),
              new ExposeRequest(exposing.sandboxPort(), exposing.host(), exposing.hostPort()));
        });
  }

  static Tool destroy(ShellSandboxes sandboxes) {
    return new Tool(
        "sandbox_destroy",
        "Destroy a sandbox",
        """
        End a sandbox for good, from any state: its processes are killed and its exposed ports \
        closed. Its files stay in its workspace, which is retained for the next sandbox_create (30 \
        days by default) and then archived, after which only the owner can restore it. A sandbox \
        that has no workspace loses its files. Use it on your own sandbox when the work is done. \
        Safe to repeat.
        """,
        Set.of(DESTRUCTIVE, IDEMPOTENT),
        Scope.WRITE,
        ShellTarget.SHAPE.plus(Shape.of(Destroying.class)),
        List.of(ShellSandbox.class),
        (caller, arguments) -> {
          boolean dryRun = Objects.equals(arguments.as(Destroying.class).dryRun(), true);
          return sandboxes.destroy(caller, ShellTarget.of(arguments), dryRun);
        });
  }

  static Tool workspaces(Workspaces workspaces) {
    return new Tool(
        "workspace_list",
        "List workspaces",
        """
        List the project's workspaces, newest first. Use it to find earlier work, then pass its id \
        to sandbox_create. An active one has a sandbox. A retained one keeps its files at hand \
        until retainedUntil. An archived one keeps them compressed, and the owner must restore it \
        before it can be used.
        """,
        Set.of(READ_ONLY, IDEMPOTENT),
        Scope.READ,
        Shape.EMPTY,
        List.of(WorkspaceList.class),
        (caller, _) -> workspaces.list(caller));
  }
}
