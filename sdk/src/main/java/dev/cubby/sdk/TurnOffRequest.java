package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Turns a project off. */
public record TurnOffRequest(
    @Doc("The project's name. Only a dry run can do without it.") @Nullable String confirm,
    @Doc("Only say what would be lost.") @Nullable Boolean dryRun) {}
