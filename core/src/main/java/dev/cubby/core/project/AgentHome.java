package dev.cubby.core.project;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;

/** Keeps a project's agent from throwing away its own files, as agents do when they tidy up. */
public final class AgentHome {
  public static final String SNAPSHOT = "cubby-agent";

  private AgentHome() {}

  public static void requireOutsider(Caller caller) {
    if (caller.isLent()) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "That holds the agent's own files and conversation, which its token cannot delete.",
          "Leave it as it is. It rests by itself between prompts.");
    }
  }

  public static void spare(Store store, Caller caller, SandboxId sandbox) {
    if (caller.isLent()
        && store.read(db ->
            db.select("SELECT EXISTS (SELECT 1 FROM agent_sandboxes WHERE sandbox_id = ?)", sandbox)
                .one(Row::asFlag))) {
      requireOutsider(caller);
    }
  }
}
