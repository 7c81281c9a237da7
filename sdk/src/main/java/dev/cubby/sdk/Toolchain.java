package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A recipe that adds tools to an image. */
public record Toolchain(
    String name,
    @Nullable String description,
    @Doc("Whether it comes with Cubby, rather than from the owner.") boolean builtIn,
    @Doc("The project's images that already hold it, such as slim+go.") List<String> images,
    @Doc("Why its recipe cannot be used.") @Nullable String reason) {}
