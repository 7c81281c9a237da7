package dev.cubby.core.process;

import dev.cubby.core.id.StepId;
import dev.cubby.core.sandbox.SandboxRow;

/** Hears of each step that may have changed what a sandbox shows. It must not block. */
public interface Onlooker {
  void after(SandboxRow sandbox, StepId step);
}
