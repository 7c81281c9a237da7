package dev.cubby.worker.rpc;

import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The worker's word on what its sandboxes lack. It is a file, so that the server has it at once,
 * also while the worker is down.
 */
public final class Declaration implements Supplier<Set<Limitation>> {
  private static final Duration FRESH_FOR = Duration.ofSeconds(2);

  private record Reading(Set<Limitation> limitations, long nanos) {}

  private final Path file;
  private volatile @Nullable Reading last;

  public Declaration(Installation installation) {
    this.file = installation.run().resolve("limitations.json");
  }

  public void make(Set<Limitation> limitations) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Folders.setMode(Files.write(draft, Json.MAPPER.writeValueAsBytes(limitations)), 0644);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  public void withdraw() throws IOException {
    Files.deleteIfExists(file);
  }

  /** None before a worker has started, when no sandbox can. */
  @Override
  public Set<Limitation> get() {
    Reading known = last;
    if (known == null || System.nanoTime() - known.nanos > FRESH_FOR.toNanos()) {
      try {
        known =
            new Reading(
                Set.of(Json.MAPPER.readValue(Files.readAllBytes(file), Limitation[].class)),
                System.nanoTime());
      } catch (IOException _) {
        return Set.of();
      }
      last = known;
    }
    return known.limitations;
  }
}
