package dev.cubby.sdk;

import java.util.List;

/** Projects, by name. */
public record ProjectList(List<Project> projects) {}
