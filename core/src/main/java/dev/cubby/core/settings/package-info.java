/** What the owner can set, and where an installation keeps its things. */
@NullMarked
package dev.cubby.core.settings;

import org.jspecify.annotations.NullMarked;
