package dev.cubby.sdk;

import org.jspecify.annotations.Nullable;

/** A file, folder or link of a {@link Survey}. */
public record TreeEntry(
    @Doc("Relative to the folder, with slashes.") String name,
    FileEntry.Type type,
    @Doc("Permission bits, as a number.") int mode,
    long size,
    @Doc("Milliseconds since 1970.") long modifiedMs,
    @Doc("Where a link leads.") @Nullable String link,
    @Doc("Of a file's content, if digests were asked for.") @Nullable String sha256) {}
