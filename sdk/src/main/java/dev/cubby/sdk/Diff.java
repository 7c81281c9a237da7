package dev.cubby.sdk;

import java.util.List;

/** What has changed on a sandbox's disk since a checkpoint. A folder's path ends in a slash. */
public record Diff(
    @Doc("All changed paths; the lists may hold fewer.") long total,
    List<String> added,
    List<String> modified,
    @Doc("A deleted folder stands for all that it held.") List<String> deleted,
    @Doc(
            "A unified diff of the changed text files, without binary or empty files, modes, links"
                + " and deleted folders. In a copy of /workspace, git apply -p2 applies it.")
        String patch,
    @Doc("Whether paths or text were left out for their size.") boolean truncated) {}
