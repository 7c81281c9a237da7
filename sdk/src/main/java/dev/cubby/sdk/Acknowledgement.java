package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** Says that a claimed report has been dealt with. */
public record Acknowledgement(@Doc("What the claim returned.") String claim) {}
