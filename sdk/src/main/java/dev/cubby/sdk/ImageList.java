package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Images, by name. */
public record ImageList(
    List<ImageInfo> images,
    @Doc("Where a name with no registry is pulled from, if anywhere.")
        @Nullable String defaultRegistry) {}
