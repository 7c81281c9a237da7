package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reports, newest first. */
public record ReportPage(
    List<Report> reports, @Doc("Present if there are more.") @Nullable String cursor) {}
