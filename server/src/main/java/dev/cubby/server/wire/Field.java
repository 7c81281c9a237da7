package dev.cubby.server.wire;

import java.lang.reflect.Type;

/**
 * One field of a JSON object.
 *
 * @param verbatim whether blank text is a value, and not a way to leave the field out
 */
public record Field(
    String name, Type type, String description, boolean required, boolean verbatim) {
  Field asRequired() {
    return new Field(name, type, description, true, verbatim);
  }

  Field named(String other) {
    return new Field(other, type, description, required, verbatim);
  }
}
