package dev.cubby.worker.rpc;

import dev.cubby.sdk.Problem;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The answer to a {@link Call}: a problem, a result, or neither when there is nothing to say. */
public record Reply(@Nullable JsonNode result, @Nullable Problem problem) {}
