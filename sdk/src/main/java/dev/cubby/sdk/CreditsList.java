package dev.cubby.sdk;

import java.util.List;

/** For an owner every project's, and otherwise the caller's. */
public record CreditsList(List<Credits> projects) {}
