package dev.cubby.sdk;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.sdk.internal.Doc;

/** Replaces one exact match in a text file. */
public record EditRequest(
    String path,
    @Doc(value = "The exact text to replace. It must occur once.", verbatim = true) String old,
    @Doc(value = "What takes its place; may be empty.", verbatim = true) @JsonProperty("new")
        String replacement) {}
