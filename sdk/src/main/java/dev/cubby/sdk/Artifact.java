package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** One version of a file or folder that was exported from a sandbox. Its content never changes. */
public record Artifact(
    String id,
    String sandboxId,
    @Doc("Where it was in the sandbox.") String path,
    @Doc("Counts the different contents of that path, from 1.") long version,
    @Doc("The file name of a download. A folder's ends in .tar.gz.") String name,
    @Doc("Its media type.") String type,
    @Doc("In bytes.") long size,
    @Doc("Of the content, in hexadecimal.") String sha256,
    Instant createdAt,
    @Doc("When it is deleted. Exporting the same content again puts this off.") Instant expiresAt,
    @Doc("A fresh link at which anyone can download it, with no key.") String url,
    @Doc("When that link stops working.") Instant urlExpiresAt) {}
