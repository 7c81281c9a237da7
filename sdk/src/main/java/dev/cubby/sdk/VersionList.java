package dev.cubby.sdk;

import java.util.List;

/** Published versions, newest first. */
public record VersionList(List<ServiceVersion> versions) {}
