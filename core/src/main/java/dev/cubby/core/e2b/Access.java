package dev.cubby.core.e2b;

import dev.cubby.core.project.Caller;
import org.jspecify.annotations.Nullable;

/** A sandbox that a token has opened, and who acts in it. */
public record Access(Caller caller, E2bSandbox sandbox) {
  /** The user that a call names, or else the template's. */
  public String user(@Nullable String typed) {
    return typed == null || typed.isEmpty() ? sandbox.blueprint().user() : typed;
  }

  /** What core's services take to mean the sandbox. */
  public String reference() {
    return sandbox.reference();
  }
}
