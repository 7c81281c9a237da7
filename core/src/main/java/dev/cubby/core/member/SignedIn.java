package dev.cubby.core.member;

import dev.cubby.sdk.Project;
import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session, as the dashboard sees it. */
public record SignedIn(
    String memberId,
    String name,
    boolean owner,
    List<Project> projects,
    @Doc("The name of the project that was joined, or that holds what was asked about.")
        @Nullable String project,
    @Doc("Where callers reach Cubby.") String url,
    @Doc("On signing in: the half of the session's secret that is not in its cookie.")
        @Nullable String proof) {}
