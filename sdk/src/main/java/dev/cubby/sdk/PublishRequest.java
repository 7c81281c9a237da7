package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks to keep a sandbox's files, with the command of one service, as a version. */
public record PublishRequest(
    @Doc("The service of this sandbox to publish.") String service,
    @Doc("The version's name, such as v1 or 1.4.0: up to 36 letters, digits and . _ + -")
        String label,
    @Doc("The command line that starts it. Default: the service's cmd.") @Nullable String cmd,
    @Doc("The commit that it was built from, for the record.") @Nullable String gitSha) {}
