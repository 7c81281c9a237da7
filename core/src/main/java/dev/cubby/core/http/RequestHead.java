package dev.cubby.core.http;

/**
 * A request, up to its body.
 *
 * @param target the path and query, as they were sent
 */
public record RequestHead(String method, String target, Fields fields) {}
