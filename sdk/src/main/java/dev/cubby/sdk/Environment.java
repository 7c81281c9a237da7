package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the owner gives to the sandboxes that start with one name. */
public record Environment(
    @Doc("Up to 63 letters, digits, hyphens and underscores.") String name,
    @Doc("Variables for every command. They are stored and shown as plain text.")
        @Nullable Map<String, String> env,
    @Doc("Private addresses that its sandboxes may reach, each as host:port. At most 50.")
        @Nullable List<String> endpoints,
    @Doc("The names of secrets that its sandboxes get.") @Nullable List<String> secrets) {}
