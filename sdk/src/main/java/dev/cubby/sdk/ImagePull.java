package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A pull that is under way or has succeeded. One that has failed is an error. */
public record ImagePull(
    @Doc("Wait for it again with this, for up to a day after it ends.") String id,
    String name,
    @Doc("Bytes downloaded so far.") long doneBytes,
    @Doc("Bytes to download, once known; 0 if the project has the image already.")
        @Nullable Long totalBytes,
    @Doc("Absent until the pull has finished.") @Nullable ImageInfo image) {}
