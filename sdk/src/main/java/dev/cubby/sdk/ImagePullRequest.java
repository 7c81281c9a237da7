package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for an image from a registry. */
public record ImagePullRequest(
    @Doc("As Docker writes it: python:3.13, ghcr.io/owner/app:v1 or app@sha256:…") String name,
    @Doc("For a private image. It is never stored.") @Nullable RegistryLogin login,
    @Doc("Seconds to wait (default 45). The pull goes on afterwards.") @Nullable Double waitSec) {
  public static ImagePullRequest of(String name) {
    return new ImagePullRequest(name, null, null);
  }
}
