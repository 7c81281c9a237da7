package dev.cubby.sdk;

import java.util.List;

/** A project's environments, by name. */
public record EnvironmentList(List<Environment> environments) {}
