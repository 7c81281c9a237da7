package dev.cubby.worker.rpc;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/** Checks a {@link Call} against its method's signature, and makes it. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final ObjectReader STRICT =
      Json.MAPPER
          .reader()
          .with(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private record Target(Object seam, Method method) {}

  private final Map<String, Target> targets = new HashMap<>();

  Dispatcher(Machine machine) {
    offer(SandboxRuntime.class, machine.runtime());
    offer(Disks.class, machine.disks());
    offer(Snapshots.class, machine.snapshots());
    offer(SnapshotContents.class, machine.contents());
    offer(Images.class, machine.images());
  }

  /** Any stream that the call writes has been ended when this returns. */
  Reply answer(byte[] message, SocketChannel channel) throws IOException {
    Target target;
    @Nullable Object[] arguments;
    try {
      Call call = STRICT.forType(Call.class).readValue(message);
      target = call == null ? null : targets.get(call.method());
      if (target == null || target.method().getParameterCount() != call.arguments().size()) {
        return misunderstood();
      }
      arguments = arguments(target.method(), call, channel);
    } catch (JacksonException | CubbyException | IllegalArgumentException e) {
      return misunderstood();
    }
    Reply reply = invoke(target, arguments);
    for (Object argument : arguments) {
      if (argument instanceof OutputStream out) {
        out.close();
      }
    }
    return reply;
  }

  /** Only before the first call. */
  <T> void offer(Class<T> seam, T implementation) {
    for (Method method : seam.getDeclaredMethods()) {
      if (targets.put(Call.name(method), new Target(implementation, method)) != null) {
        throw new IllegalStateException(Call.name(method) + " is overloaded");
      }
    }
  }

  private static @Nullable Object[] arguments(Method method, Call call, SocketChannel channel) {
    Parameter[] parameters = method.getParameters();
    @Nullable Object[] arguments = new Object[parameters.length];
    for (int at = 0; at < parameters.length; at++) {
      Parameter parameter = parameters[at];
      JsonNode value = call.arguments().get(at);
      if (parameter.getType() == InputStream.class) {
        arguments[at] = Frames.receiving(channel);
      } else if (parameter.getType() == OutputStream.class) {
        arguments[at] = Frames.sending(channel);
      } else if (value != null && !value.isNull()) {
        arguments[at] =
            STRICT
                .forType(Json.MAPPER.constructType(parameter.getParameterizedType()))
                .readValue(value);
      } else if (!parameter.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
        throw new IllegalArgumentException(parameter + " is null");
      }
    }
    return arguments;
  }

  private static Reply invoke(Target target, @Nullable Object[] arguments) {
    try {
      Object result = target.method().invoke(target.seam(), arguments);
      return new Reply(result == null ? null : Json.MAPPER.valueToTree(result), null, null);
    } catch (InvocationTargetException | IllegalAccessException e) {
      if (e.getCause() instanceof CubbyException refusal) {
        return new Reply(refusal.problem());
      }
      if (e.getCause() instanceof NotYet progress) {
        return new Reply(null, null, progress.getMessage());
      }
      LOG.error("Could not answer {}.", Call.name(target.method()), e);
      return refusal(
          ErrorCode.INTERNAL,
          "Cubby's worker failed.",
          "Retry. If it fails again, run `cubby doctor`; Cubby's log has the cause.");
    }
  }

  private static Reply misunderstood() {
    return refusal(
        ErrorCode.INVALID,
        "The worker did not understand the call.",
        "Restart Cubby with `cubby up`, so that its server and worker are of one version.");
  }

  private static Reply refusal(ErrorCode code, String message, String next) {
    return new Reply(new Problem(code, message, next));
  }
}
