/** Reading, writing and moving a sandbox's files, and keeping them within its quota. */
@NullMarked
package dev.cubby.core.file;

import org.jspecify.annotations.NullMarked;
