/** Each sandbox's timeline: who did what, with which result, and which hosts it contacted. */
@NullMarked
package dev.cubby.core.step;

import org.jspecify.annotations.NullMarked;
