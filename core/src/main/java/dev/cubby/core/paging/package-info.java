/** Where a page of a list begins. */
@NullMarked
package dev.cubby.core.paging;

import org.jspecify.annotations.NullMarked;
