package dev.cubby.sdk;

import java.util.List;

/** The sandboxes of a fork. They have the source's files and none of its processes. */
public record ForkResult(List<Sandbox> sandboxes) {}
