package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Selects sandboxes. Every field may be left out. */
public record SandboxQuery(
    @Doc("Include sandboxes that have ended.") @Nullable Boolean all,
    @Doc("Only those of this profile.") @Nullable Profile profile,
    @Doc("Only those with this status, ended or not.") @Nullable SandboxStatus status,
    @Doc("Text that must occur, in any letter case, in the id, name, goal, status or its reason.")
        @Nullable String query,
    @Doc("How many to a page: 1 to 100 (default 50).") @Nullable Integer limit,
    @Doc("The cursor of the page before.") @Nullable String cursor) {}
