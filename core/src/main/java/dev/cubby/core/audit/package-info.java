/** Reads, exports and trims the audit log. */
@NullMarked
package dev.cubby.core.audit;

import org.jspecify.annotations.NullMarked;
