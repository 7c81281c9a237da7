package dev.cubby.worker.backup;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.worker.image.ImageStore;
import java.util.Map;

/** What a machine keeps. Each snapshot and disk maps to its image. */
public record Inventory(
    ImageStore.Catalog images,
    Map<String, ImageDigest> snapshots,
    Map<String, ImageDigest> disks) {}
