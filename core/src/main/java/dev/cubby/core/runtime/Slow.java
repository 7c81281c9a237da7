package dev.cubby.core.runtime;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a call on a seam that does more than look something up, with how long to wait for it. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Slow {
  /** For a call whose time grows with the data. */
  int COPYING = 120;

  int minutes() default 3;
}
