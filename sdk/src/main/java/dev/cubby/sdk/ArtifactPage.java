package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Artifacts, newest first. */
public record ArtifactPage(
    List<Artifact> artifacts,
    @Doc("Pass this as cursor for the next page; absent on the last.") @Nullable String cursor) {}
