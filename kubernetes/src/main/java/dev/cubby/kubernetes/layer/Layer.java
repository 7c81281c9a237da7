package dev.cubby.kubernetes.layer;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ImageDigest;
import java.util.List;

/**
 * A tar archive in the blob store, compressed with zstd.
 *
 * @param digest of the blob, and {@code bytes} its length
 * @param plainDigest of the archive, and {@code plainBytes} its length
 * @param leftOut a sentence for each kind of thing that it could not hold
 */
public record Layer(
    BlobId blob,
    ImageDigest digest,
    long bytes,
    ImageDigest plainDigest,
    long plainBytes,
    List<String> leftOut) {}
