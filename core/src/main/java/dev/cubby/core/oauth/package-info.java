/**
 * The OAuth 2.1 authorization server. Nimbus reads and writes its messages; the decisions are here.
 */
@NullMarked
package dev.cubby.core.oauth;

import org.jspecify.annotations.NullMarked;
