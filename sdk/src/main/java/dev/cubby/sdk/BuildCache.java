package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** What a project's cached builds take. */
public record BuildCache(
    long builds,
    @Doc("Compressed, as stored.") long bytes,
    @Doc("Past this, the least recently used builds go.") long limitBytes) {}
