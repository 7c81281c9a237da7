package dev.cubby.sdk.internal;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes a field once, for the OpenAPI document and the MCP schemas alike. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Doc {
  String value();

  /** Whether this text is data, so that blank text does not count as leaving the field out. */
  boolean verbatim() default false;
}
