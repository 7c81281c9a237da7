package dev.cubby.core.execution;

import dev.cubby.core.process.ExecutionCommands;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command that Cubby makes of a caller's request.
 *
 * @param shown what the timeline says in place of its argv, with secrets masked
 */
public record PreparedCommand(
    List<String> argv, @Nullable String stdin, @Nullable String cwd, @Nullable String shown) {
  public PreparedCommand {
    ExecutionCommands.check(argv);
  }
}
