package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has changed on a sandbox's disk since a checkpoint. A folder's path ends in a slash. */
public record Diff(
    @Doc("All changed paths; the lists may hold fewer.") long total,
    List<String> added,
    List<String> modified,
    @Doc("A deleted folder stands for all that it held.") List<String> deleted,
    @Doc(
            "A unified diff of the changed text files in /workspace (or the image's own directory),"
                + " without binary or empty files, modes, links and deleted folders. In a copy of"
                + " that folder, git apply applies it.")
        String patch,
    @Doc(
            "The same for text files elsewhere or in .git, by their absolute paths. It is only for"
                + " reading.")
        @Nullable String outsidePatch,
    @Doc("Whether paths or text were left out for their size.") boolean truncated) {}
