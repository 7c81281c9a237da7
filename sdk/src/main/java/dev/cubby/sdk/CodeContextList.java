package dev.cubby.sdk;

import java.util.List;

/** A sandbox's contexts, oldest first. */
public record CodeContextList(List<CodeContext> contexts) {}
