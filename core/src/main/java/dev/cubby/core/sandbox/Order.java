package dev.cubby.core.sandbox;

import dev.cubby.core.runtime.Image;
import dev.cubby.sdk.Sandbox;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A checked request for a new sandbox. */
record Order(
    @Nullable String name,
    @Nullable String goal,
    Sandbox.Resources resources,
    Image image,
    Map<String, String> env,
    @Nullable Duration lifetime,
    @Nullable Duration idleTimeout) {}
