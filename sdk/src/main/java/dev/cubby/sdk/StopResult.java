package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** What stopping a sandbox did or, on a dry run, would do. */
public record StopResult(
    String id,
    SandboxStatus status,
    @Nullable String statusReason,
    boolean dryRun,
    @Doc("On a dry run: what a real stop would destroy.") @Nullable String wouldLose,
    String dashboardUrl) {}
