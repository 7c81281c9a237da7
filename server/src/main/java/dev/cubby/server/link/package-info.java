/** The front for people and scripts that have a signed link and no key. */
@NullMarked
package dev.cubby.server.link;

import org.jspecify.annotations.NullMarked;
