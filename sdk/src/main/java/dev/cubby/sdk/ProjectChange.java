package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Changes a project. What is left out stays as it is. */
public record ProjectChange(
    @Doc("Limit its previews to signed-in members.") @Nullable Boolean membersOnlyPreviews,
    @Doc(
            value =
                "An http or https URL, such as an ntfy topic or a Slack webhook; empty for none.",
            verbatim = true)
        @Nullable String webhookUrl,
    @Doc(
            "The least isolation of its sandboxes. One that runs with less gets it when it next"
                + " wakes from parked, or is rewound. Needs the scope owner.")
        @Nullable Isolation minimumIsolation) {}
