package dev.cubby.sdk;

/** Asks for a link at which someone with no key can upload once. */
public record UploadLinkRequest(
    @Doc(
            "Absolute, or relative to where commands start. It means a folder if it ends in / or is"
                + " one already.")
        String path) {}
