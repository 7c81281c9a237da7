package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** Asks for a link at which someone with no key can upload once. */
public record UploadLinkRequest(
    @Doc(
            "Absolute, or relative to where commands start. It means a folder if it ends in / or is"
                + " one already.")
        String path) {}
