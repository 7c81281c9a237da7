package dev.cubby.sdk.internal;

/** What came of an upload to a link. */
public record Uploaded(
    String path,
    @Doc("Bytes of content written.") long size,
    @Doc("Whether it was an archive that was unpacked into path.") boolean unpacked) {}
