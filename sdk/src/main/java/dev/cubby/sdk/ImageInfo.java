package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An image that sandboxes can start from. */
public record ImageInfo(
    String name,
    @Doc("Cubby's digest of its files and settings. Names with the same one share their space.")
        String digest,
    @Doc("If it was pulled: its registry's digest. NAME@DIGEST pulls exactly this again.")
        @Nullable String registryDigest,
    @Doc("Whether it comes with Cubby, so that every project has it.") boolean builtIn,
    @Doc("The space that it takes, unpacked.") long bytes,
    @Doc("Whom commands run as; absent for root.") @Nullable String user,
    @Doc("Where commands start; absent for /workspace.") @Nullable String directory,
    @Doc("When it was last pulled, loaded or built.") Instant createdAt) {}
