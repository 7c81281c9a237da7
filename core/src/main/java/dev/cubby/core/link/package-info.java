/** Signed URLs, which let someone with no key do one thing for a while. */
@NullMarked
package dev.cubby.core.link;

import org.jspecify.annotations.NullMarked;
