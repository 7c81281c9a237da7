package dev.cubby.server.rest;

import java.util.List;

/** What a request or response body holds. */
sealed interface Content {
  record None() implements Content {}

  /** One JSON object. */
  record Document(Class<?> record) implements Content {}

  /** One JSON object to a line. */
  record Lines(Class<?> record) implements Content {
    static final String MEDIA_TYPE = "application/x-ndjson";
  }

  record Bytes(String mediaType) implements Content {}

  /** An upgrade to a WebSocket, with text frames of these records. */
  record Socket(List<Class<?>> records) implements Content {}
}
