/** What services, background commands, previewed pages and applications report. */
@NullMarked
package dev.cubby.core.log;

import org.jspecify.annotations.NullMarked;
