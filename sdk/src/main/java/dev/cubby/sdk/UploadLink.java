package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** A link that takes one upload. */
public record UploadLink(
    @Doc("A page for a person, and the target for a script. Whoever has it can upload.") String url,
    @Doc("Where the upload goes.") String path,
    @Doc("Whether path is a folder, into which an archive is unpacked.") boolean folder,
    Instant expiresAt,
    @Doc("How a script uploads to it.") String instructions) {}
