package dev.cubby.sdk;

import java.util.List;

/** A sandbox's exposed ports. */
public record ExposedPortList(List<ExposedPort> ports) {}
