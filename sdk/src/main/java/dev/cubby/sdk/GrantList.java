package dev.cubby.sdk;

import java.util.List;

/** For an admin the project's grants, and for other members their own. */
public record GrantList(List<Grant> grants) {}
