/** The agent that lives in each project's own lasting sandbox, and answers prompts in turn. */
@NullMarked
package dev.cubby.core.prompt;

import org.jspecify.annotations.NullMarked;
