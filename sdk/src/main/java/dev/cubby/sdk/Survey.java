package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;

/** All that is in a sandbox's folder, without content. */
public record Survey(
    @Doc("Names the files' history: it is another after a rewind, and in a fork.") String disk,
    @Doc("The folder's absolute path.") String path,
    @Doc("The sandbox's time.") Instant at,
    @Doc("False if there is no such folder.") boolean found,
    @Doc("Depth first. Links are not followed; devices, pipes and sockets are left out.")
        List<TreeEntry> entries) {}
