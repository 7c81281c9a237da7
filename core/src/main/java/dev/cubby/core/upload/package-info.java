/** One-time links at which someone with no key puts a file or an archive into a sandbox. */
@NullMarked
package dev.cubby.core.upload;

import org.jspecify.annotations.NullMarked;
