package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** Asks for a new project. */
public record ProjectRequest(
    @Doc("Up to 63 letters, digits, hyphens and underscores.") String name) {}
