package dev.cubby.core.http;

/**
 * A response, up to its body.
 *
 * @param persistent whether the connection can carry another request after it
 */
public record ResponseHead(int status, Fields fields, boolean persistent) {}
