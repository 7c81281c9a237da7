package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for a new API key. */
public record KeyRequest(
    @Doc("Who or what will use it; steps show this name.") String name,
    @Doc("read, write (default), admin or owner; at most the caller's own.") @Nullable Scope scope,
    @Doc("The project, made if new. Only an owner may name another than the caller's.")
        @Nullable String project,
    @Doc("Give it the shape of an E2B key, on which some of E2B's SDKs insist.")
        @Nullable Boolean e2b) {
  public KeyRequest(String name, @Nullable Scope scope, @Nullable String project) {
    this(name, scope, project, null);
  }
}
