package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;

/** Where cells run: one Jupyter kernel, with its variables. */
public record CodeContext(
    String name, String language, @Doc("Where its kernel starts.") String cwd, Instant createdAt) {}
