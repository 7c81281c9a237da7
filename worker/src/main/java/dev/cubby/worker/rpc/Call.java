package dev.cubby.worker.rpc;

import dev.cubby.worker.backup.Backups;
import java.lang.reflect.Method;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * One call of a method on one of the seams in {@link Machine}, or of {@link Backups}, which are all
 * that the worker can be asked to do. They take ids and numbers, never a path.
 *
 * @param method such as {@code Disks.delete}
 * @param arguments with null in place of a stream, whose bytes travel in frames of their own
 */
record Call(String method, List<JsonNode> arguments) {
  static String name(Method method) {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }
}
