package dev.cubby.core.file;

import org.jspecify.annotations.Nullable;

/**
 * A path in a sandbox.
 *
 * @param sandbox its id or name
 * @param path absolute, or relative to where commands start
 * @param user whose rights apply; the image's user if absent
 */
public record Place(String sandbox, String path, @Nullable String user) {}
