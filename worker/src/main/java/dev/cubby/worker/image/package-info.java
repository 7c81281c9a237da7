/** The images on this machine: how they are built, unpacked and named. */
@NullMarked
package dev.cubby.worker.image;

import org.jspecify.annotations.NullMarked;
