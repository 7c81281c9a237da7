package dev.cubby.core.interpreter;

import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.CodeContext;

/** A context as stored. {@code hasState} is whether a kernel of it may have run a cell. */
record ContextRow(SandboxId sandbox, CodeContext shown, String user, boolean hasState) {
  /** Where its host listens, which like the host does not outlast the sandbox's processes. */
  String socket() {
    return "/dev/shm/cubby-context-" + shown.name();
  }
}
