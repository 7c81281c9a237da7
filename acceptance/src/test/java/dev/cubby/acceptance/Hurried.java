package dev.cubby.acceptance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Map;

/**
 * Gives a test class the second {@link SharedInstallation}: one with the directory driver, timers
 * of seconds and limits that are soon reached. Its sandboxes may rest between any two calls.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface Hurried {
  int CHECKPOINTS_KEPT = 8;

  Map<String, String> SETTINGS =
      Map.ofEntries(
          Map.entry("server.heap", "128 MiB"),
          Map.entry("size.memory", "256 MiB"),
          Map.entry("disk.driver", "directory"),
          Map.entry("sandbox.disk", "64 MiB"),
          Map.entry("sandbox.disk-poll", "200ms"),
          Map.entry("idle.freeze", "1s"),
          Map.entry("idle.background", "2s"),
          Map.entry("idle.park", "3s"),
          Map.entry("checkpoint.keep-count", Integer.toString(CHECKPOINTS_KEPT)),
          Map.entry("checkpoint.cheap-bytes", "4 MiB"),
          Map.entry("checkpoint.cheap-files", "200"),
          Map.entry("storage.collect-interval", "250ms"));
}
