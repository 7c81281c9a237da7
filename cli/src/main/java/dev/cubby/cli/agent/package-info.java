/** The supervisor, which runs the turns of an agent CLI and resumes it when a report arrives. */
@NullMarked
package dev.cubby.cli.agent;

import org.jspecify.annotations.NullMarked;
