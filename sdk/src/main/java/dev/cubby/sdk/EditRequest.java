package dev.cubby.sdk;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Replaces one exact match in a text file. */
public record EditRequest(
    String path,
    @Doc("The exact text to replace. It must occur once.") String old,
    @Doc("What takes its place; may be empty.") @JsonProperty("new") String replacement) {}
