package dev.cubby.core.sandbox;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides each sandbox's isolation. It can rise with its project's minimum, and never falls. */
final class Isolations {
  private final Store store;
  private final SandboxRuntime runtime;

  Isolations(Store store, SandboxRuntime runtime) {
    this.store = store;
    this.runtime = runtime;
  }

  /** The least that a start may get. One that names too little is told, not overruled. */
  Isolation asked(ProjectId project, @Nullable Isolation named, List<String> toolchains) {
    Isolation needed = toolchains.contains("docker") ? Isolation.MICROVM : Isolation.CONTAINER;
    if (named == null) {
      return needed;
    }
    if (named.isBelow(needed)) {
      throw CubbyException.invalid(
          "The toolchain docker needs the isolation microvm, and %s is less."
              .formatted(Json.name(named)),
          "Leave out isolation, or that toolchain.");
    }
    Isolation minimum = minimum(project);
    if (named.isBelow(minimum)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "Sandboxes in this project need the isolation %s or more, and %s is less."
              .formatted(Json.name(minimum), Json.name(named)),
          "Leave out isolation. Only the owner can lower the project's minimum.");
    }
    return named;
  }

  /** What a new sandbox gets. Throws if the machine cannot give that. */
  Isolation grant(ProjectId project, Isolation least) {
    Isolation level = least.atLeast(minimum(project));
    if (level != Isolation.CONTAINER) {
      runtime.require(level);
    }
    return level;
  }

  /** For a sandbox that is about to get new processes, under a minimum that may have risen. */
  SandboxRow raised(SandboxRow starting) {
    Isolation minimum = minimum(starting.project());
    if (!starting.isolation().isBelow(minimum)) {
      return starting;
    }
    return store.write(db -> {
      SandboxTable.setIsolation(db, starting, minimum);
      return SandboxTable.get(db, starting.id());
    });
  }

  private Isolation minimum(ProjectId project) {
    return store.read(db -> ProjectTable.minimumIsolation(db, project));
  }
}
