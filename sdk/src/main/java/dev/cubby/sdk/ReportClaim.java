package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A claimed report. Both fields are absent if there was none. */
public record ReportClaim(
    @Doc("Acknowledges the report.") @Nullable String claim, @Nullable Report report) {}
