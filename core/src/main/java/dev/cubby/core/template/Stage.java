package dev.cubby.core.template;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the steps so far have settled, besides files.
 *
 * @param directory null for the user's home
 */
record Stage(String user, @Nullable String directory, Map<String, String> env) {}
