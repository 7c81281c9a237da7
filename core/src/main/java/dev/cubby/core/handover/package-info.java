/** What agents ask of people, and their answers: reviews, reports, takeovers and feedback. */
@NullMarked
package dev.cubby.core.handover;

import org.jspecify.annotations.NullMarked;
