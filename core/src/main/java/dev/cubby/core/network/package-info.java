/** What callers can do with egress rules, and what the gateway is told of them and of secrets. */
@NullMarked
package dev.cubby.core.network;

import org.jspecify.annotations.NullMarked;
