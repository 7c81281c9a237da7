/** What Prometheus scrapes. */
@NullMarked
package dev.cubby.server.metrics;

import org.jspecify.annotations.NullMarked;
