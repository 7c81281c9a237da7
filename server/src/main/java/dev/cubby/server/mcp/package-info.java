/**
 * The MCP front: tools over Streamable HTTP, with no state between requests.
 *
 * <p>It speaks JSON-RPC itself. The official Java SDK serves the revisions up to 2025-11-25 either
 * with sessions in memory, or without progress and with one tool list for all keys.
 */
@NullMarked
package dev.cubby.server.mcp;

import org.jspecify.annotations.NullMarked;
