package dev.cubby.server.mcp;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.sdk.internal.Doc;
import dev.cubby.server.wire.Arguments;
import dev.cubby.server.wire.Shape;

/** The parameter that says which sandbox a call of the shell toolset is about. */
record ShellTarget(
    @Doc("The sandbox's id, from sandbox_create or sandbox_list.") @JsonProperty("sandbox_id")
        String id) {
  static final Shape SHAPE = Shape.of(ShellTarget.class);

  static String of(Arguments arguments) {
    return arguments.as(ShellTarget.class).id();
  }
}
