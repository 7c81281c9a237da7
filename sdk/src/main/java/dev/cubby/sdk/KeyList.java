package dev.cubby.sdk;

import java.util.List;

/** The keys that the caller may manage. */
public record KeyList(List<ApiKey> keys) {}
