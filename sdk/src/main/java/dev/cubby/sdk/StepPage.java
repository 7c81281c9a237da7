package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps, newest first. */
public record StepPage(
    List<Step> steps,
    @Doc("Pass this as cursor for older steps; absent on the last page.")
        @Nullable String cursor) {}
