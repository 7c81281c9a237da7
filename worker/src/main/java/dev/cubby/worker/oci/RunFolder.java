package dev.cubby.worker.oci;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.toSet;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;

/** The runtime's files under {@link Installation#run}. A sandbox can change none of them. */
final class RunFolder {
  private static final String GUEST_RESOURCE = "/dev/cubby/guest/cubby-guest";

  private final Installation installation;
  private final Path containers;

  RunFolder(Installation installation) {
    this.installation = installation;
    this.containers = installation.run().resolve("containers");
  }

  /** Also installs this build's guest; running sandboxes keep the file that they started with. */
  void create() throws IOException {
    Folders.setOwner(Folders.ensure(containers, 0710), 0, installation.serverId());
    Folders.ensure(stage(), 0711);
    Folders.ensure(empty(), 0555);
    try (InputStream guest = RunFolder.class.getResourceAsStream(GUEST_RESOURCE)) {
      if (guest == null) {
        throw new NoSuchFileException(GUEST_RESOURCE);
      }
      Path draft = Files.write(containers.resolve("guest.new"), guest.readAllBytes());
      Folders.setMode(draft, 0555);
      Files.move(draft, guest(), ATOMIC_MOVE);
    }
  }

  void delete() throws IOException {
    Folders.delete(containers);
    Files.deleteIfExists(stage());
    Files.deleteIfExists(empty());
    Files.deleteIfExists(guest());
  }

  Path guest() {
    return installation.run().resolve("cubby-guest");
  }

  /** Empty on the host. Each start mounts its own bundle here, where only its thread sees it. */
  Path stage() {
    return installation.run().resolve("stage");
  }

  /** Covers the folders that a sandbox must not see. */
  Path empty() {
    return installation.run().resolve("empty");
  }

  /** The containers that have any file. */
  Set<String> names() throws IOException {
    return Folders.names(containers).stream().map(file -> file.split("\\.", 2)[0]).collect(toSet());
  }

  Path socket(String container) {
    return containers.resolve(container + ".sock");
  }

  GuestAddress address(String container, String token) {
    return new GuestAddress(socket(container).toString(), token);
  }

  /** Makes a container's socket, to which only root and the server can connect. */
  Descriptor listen(String container) throws IOException {
    Descriptor listener = Descriptor.listen(socket(container));
    try {
      restrict(socket(container));
      return listener;
    } catch (IOException e) {
      listener.close();
      throw e;
    }
  }

  /** Where a guest that cannot be handed a socket makes one. It lasts until {@link #takeSocket}. */
  Path door(String container) {
    return containers.resolve(container + ".door");
  }

  /** Moves the socket out of the sandbox's reach, and leaves that nowhere to write. */
  void takeSocket(String container, Path made) throws IOException {
    restrict(Files.move(made, socket(container), ATOMIC_MOVE));
    Folders.delete(door(container));
  }

  /** Where a guest that cannot see its cgroup reads its limits. */
  Path limits(String container) {
    return containers.resolve(container + ".limits");
  }

  void write(String container, Claim claim) throws IOException {
    Files.write(claimFile(container), Json.MAPPER.writeValueAsBytes(claim));
  }

  /** Empty if there is none, or a crash cut it short. */
  Optional<Claim> claim(String container) throws IOException {
    try {
      return Optional.of(
          Json.MAPPER.readValue(Files.readAllBytes(claimFile(container)), Claim.class));
    } catch (NoSuchFileException | JacksonException e) {
      return Optional.empty();
    }
  }

  void forget(String container) throws IOException {
    Files.deleteIfExists(claimFile(container));
    Files.deleteIfExists(socket(container));
    Folders.delete(door(container));
    Folders.delete(limits(container));
  }

  private void restrict(Path socket) throws IOException {
    Folders.setOwner(socket, 0, installation.serverId());
    Folders.setMode(socket, 0660);
  }

  private Path claimFile(String container) {
    return containers.resolve(container + ".json");
  }
}
