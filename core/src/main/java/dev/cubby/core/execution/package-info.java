/** Executions: jobs that are stored before they run, and that a key makes safe to submit twice. */
@NullMarked
package dev.cubby.core.execution;

import org.jspecify.annotations.NullMarked;
