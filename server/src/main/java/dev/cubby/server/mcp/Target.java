package dev.cubby.server.mcp;

import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Arguments;
import dev.cubby.server.wire.Shape;

/** The parameter that says which sandbox a call is about. */
record Target(@Doc("The sandbox's id or name.") String id) {
  static final Shape SHAPE = Shape.of(Target.class);

  static String of(Arguments arguments) {
    return arguments.as(Target.class).id();
  }
}
