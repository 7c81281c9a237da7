package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Part of a sandbox's executions, newest first. */
public record ExecutionPage(
    List<Execution> executions, @Doc("Present if there are more.") @Nullable String cursor) {}
