/** Exposed ports: raw TCP mappings from the server into sandboxes. */
@NullMarked
package dev.cubby.core.expose;

import org.jspecify.annotations.NullMarked;
