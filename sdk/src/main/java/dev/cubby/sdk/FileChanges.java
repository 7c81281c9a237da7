package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;

/** The files that differ between two moments. A folder's path ends in a slash. */
public record FileChanges(
    List<String> added,
    List<String> modified,
    @Doc("A deleted folder stands for all that it held.") List<String> deleted,
    @Doc("All changed paths; the lists may hold fewer.") long total) {}
