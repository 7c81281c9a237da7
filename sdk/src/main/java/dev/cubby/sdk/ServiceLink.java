package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** A service of one sandbox that leads to a port of another. */
public record ServiceLink(
    String service,
    @Doc("The sandbox that has the service.") String client,
    @Doc("The sandbox that answers.") String server,
    @Doc("The port in that one.") int port,
    @Doc("The status of that one.") SandboxStatus status) {}
