package dev.cubby.worker.rpc;

import static java.io.OutputStream.nullOutputStream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Talker;
import dev.cubby.fuzz.Target;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call to the worker, then a line feed and the frames of its stream. It gets a reply, and a seam
 * sees no null that it does not allow, and no id that could be a path. The seams do nothing.
 */
public final class WorkerCallTarget implements Target {
  private final Talker server = new Talker();
  private final List<Received> received = new ArrayList<>();
  private final Dispatcher dispatcher =
      new Dispatcher(
          new Machine(
              seam(SandboxRuntime.class),
              seam(Disks.class),
              seam(Snapshots.class),
              seam(SnapshotContents.class),
              seam(Images.class),
              Set::of));

  private record Received(Method method, List<Object> arguments) {}

  public WorkerCallTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() {
    String stream = "\n\0\0\0\2ab\0\0\0\0";
    return Stream.of(
            "'SandboxRuntime.start','arguments':[{'id':BOX,'epoch':1,'disk':DISK,'image':IMAGE,"
                + "'limits':{'cpus':0.5,'memoryBytes':1,'processes':1,'diskBytes':1},'isolation':'gvisor'}]}",
            "'SandboxRuntime.rest','arguments':[BOX,2,'frozen']}",
            "'Disks.list','arguments':[]}",
            "'Snapshots.take','arguments':[SNAPSHOT,DISK,null]}",
            "'SnapshotContents.changes','arguments':[null,SNAPSHOT,9,9]}",
            "'SnapshotContents.exportLayer','arguments':[SNAPSHOT,null]}",
            "'Images.prepare','arguments':['slim']}",
            "'Images.delete','arguments':[IMAGE,'2030-01-01T00:00:00Z']}",
            "'Images.derive','arguments':[IMAGE,{'A':'b'},null]}" + stream,
            "'Images.add','arguments':[{'layers':[{'bytes':2,'plainDigest':IMAGE}],'env':{'A':'b'},"
                + "'user':'u','directory':'/','formerDigests':[IMAGE]},null]}"
                + stream)
        .map(call ->
            ("{'method':" + call)
                .replace("BOX", id(SandboxId.PREFIX))
                .replace("DISK", id(DiskId.PREFIX))
                .replace("SNAPSHOT", id(SnapshotId.PREFIX))
                .replace("IMAGE", "'sha256:" + "0".repeat(64) + "'")
                .replace('\'', '"'))
        .map(Bytes::of)
        .toList();
  }

  @Override
  public boolean run(byte[] input) throws Exception {
    String[] parts = Bytes.text(input).split("\n", 2);
    received.clear();
    Reply reply;
    try (SocketChannel channel = server.saying(Bytes.of(parts.length > 1 ? parts[1] : ""))) {
      reply = dispatcher.answer(Bytes.of(parts[0]), channel);
    } finally {
      server.heard();
    }
    assertThat(Json.MAPPER.writeValueAsBytes(reply)).isNotEmpty();
    assertThat(reply.problem().code())
        .isEqualTo(received.isEmpty() ? ErrorCode.INVALID : ErrorCode.CONFLICT);
    for (Received call : received) {
      for (int at = 0; at < call.arguments().size(); at++) {
        Object argument = call.arguments().get(at);
        if (argument != null
            || !call.method()
                .getAnnotatedParameterTypes()[at]
                .isAnnotationPresent(Nullable.class)) {
          check(argument);
        }
      }
    }
    return !received.isEmpty();
  }

  private static void check(Object value) throws ReflectiveOperationException {
    assertThat(value).isNotNull();
    List<Object> parts = new ArrayList<>();
    switch (value) {
      case SandboxId _, DiskId _, SnapshotId _, ImageDigest _ ->
          assertThat(value.toString()).matches("[a-z0-9_:]+");
      case Collection<?> items -> parts.addAll(items);
      case Map<?, ?> map -> parts.addAll(map.values());
      case Record record -> {
        for (RecordComponent component : record.getClass().getRecordComponents()) {
          parts.add(component.getAccessor().invoke(record));
        }
      }
      default -> {}
    }
    for (Object part : parts) {
      check(part);
    }
  }

  private <T> T seam(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> receive(method, arguments)));
  }

  private Object receive(Method method, Object[] arguments) {
    List<Object> given = arguments == null ? List.of() : Stream.of(arguments).toList();
    received.add(new Received(method, given));
    for (Object argument : given) {
      if (argument instanceof InputStream stream) {
        try {
          stream.transferTo(nullOutputStream());
        } catch (IOException _) {
          // A stream may be cut short, or have a frame that is too long.
        }
      }
    }
    throw new CubbyException(ErrorCode.CONFLICT, "This seam does nothing.", "Go on.");
  }

  private static String id(String prefix) {
    return "'" + prefix + "_" + "0".repeat(20) + "'";
  }
}
