package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks for a command in a throwaway copy of the agent's files. */
public record AgentCommandRequest(
    @Doc(
            "The program, by name or path. No shell reads it: for a shell line, pass bash with the"
                + " args -c and the line.")
        String command,
    @Doc("Its arguments, each passed as it is.") @Nullable List<String> args,
    @Doc("The directory to run in, absolute or from /workspace (the default).")
        @Nullable String cwd,
    @Doc("Kill it after this many seconds, above 0 (default 600).") @Nullable Double timeoutSec) {

  public static AgentCommandRequest of(String command, String... args) {
    return new AgentCommandRequest(command, List.of(args), null, null);
  }
}
