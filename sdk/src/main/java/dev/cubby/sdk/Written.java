package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** The result of changing a file or folder. */
public record Written(String path, @Doc("Bytes of content written.") long size, String stepId) {}
