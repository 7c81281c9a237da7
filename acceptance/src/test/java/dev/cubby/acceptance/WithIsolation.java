package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** On a top-level class: what {@link SandboxFixture#request} asks for in all classes within it. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@interface WithIsolation {
  Isolation value();
}
