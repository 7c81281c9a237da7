package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks what is in a folder, at any depth. */
public record SurveyRequest(
    @Doc(value = "Absolute, or relative to the directory in which commands start.") String path,
    @Doc(value = "Only the child of this name.", verbatim = true) @Nullable String only,
    @Doc("Up to 256 shell patterns of relative paths, such as **/node_modules.")
        @Nullable List<String> excludeGlobs,
    @Doc("Also read each file, for its SHA-256.") @Nullable Boolean digests) {}
