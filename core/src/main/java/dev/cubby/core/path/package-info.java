/** What the guest says of single paths, in a form that fronts may hold. */
@NullMarked
package dev.cubby.core.path;

import org.jspecify.annotations.NullMarked;
