/** Signs the cubby command in with OAuth, and keeps its tokens. */
@NullMarked
package dev.cubby.cli.login;

import org.jspecify.annotations.NullMarked;
