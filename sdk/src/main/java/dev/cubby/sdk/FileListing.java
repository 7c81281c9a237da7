package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a folder, sorted by name. */
public record FileListing(
    String path,
    @Doc("Entries in the whole folder.") long total,
    @Doc("Pass this as offset for the next page; absent on the last.") @Nullable Long nextOffset,
    List<FileEntry> entries) {}
