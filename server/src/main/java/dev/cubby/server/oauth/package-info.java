/** OAuth over HTTP: discovery, registration, tokens and the challenge that leads to them. */
@NullMarked
package dev.cubby.server.oauth;

import org.jspecify.annotations.NullMarked;
