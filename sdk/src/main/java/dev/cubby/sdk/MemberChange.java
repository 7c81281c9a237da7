package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** Changes what a member may do in a project. */
public record MemberChange(@Doc("read, write or admin.") Scope scope) {}
