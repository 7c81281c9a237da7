package dev.cubby.worker.rpc;

import dev.cubby.sdk.Problem;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The answer to a {@link Call}: one of these, or none when there is nothing to say.
 *
 * @param notYet the reason of a {@link dev.cubby.core.runtime.NotYet}
 */
public record Reply(@Nullable JsonNode result, @Nullable Problem problem, @Nullable String notYet) {
  Reply(Problem problem) {
    this(null, problem, null);
  }
}
