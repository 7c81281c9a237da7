package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** A file, folder or link of a {@link Survey}. */
public record TreeEntry(
    @Doc("Relative to the folder, with slashes.") String name,
    FileEntry.Type type,
    @Doc("Permission bits, as a number.") int permissionBits,
    long size,
    @Doc("Milliseconds since 1970.") long modifiedEpochMs,
    @Doc("Where a link leads.") @Nullable String link,
    @Doc("Of a file's content, if digests were asked for.") @Nullable String sha256) {}
