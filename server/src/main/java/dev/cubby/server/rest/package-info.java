/** The REST front: one table of routes, from which the OpenAPI document is also written. */
@NullMarked
package dev.cubby.server.rest;

import org.jspecify.annotations.NullMarked;
