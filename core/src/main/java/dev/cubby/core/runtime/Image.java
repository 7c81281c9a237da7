package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import java.util.Map;

/**
 * An immutable root file system and how to run commands in it.
 *
 * @param user empty for root
 * @param directory empty for {@code /workspace}
 */
public record Image(
    String name, ImageDigest digest, Map<String, String> env, String user, String directory) {}
