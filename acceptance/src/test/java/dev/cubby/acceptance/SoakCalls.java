package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** How a careful program calls a server that keeps failing. */
final class SoakCalls {
  static final Duration PATIENCE = Duration.ofMinutes(4);
  static final Duration WAIT = Duration.ofSeconds(30);

  /** Those after which a caller tries again. */
  private static final Set<ErrorCode> PASSING =
      Set.of(ErrorCode.UNAVAILABLE, ErrorCode.CONFLICT, ErrorCode.NO_CAPACITY);

  private SoakCalls() {}

  static <T> Optional<T> once(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (CubbyException e) {
      if (PASSING.contains(e.code())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  static <T> T persist(Supplier<T> call) {
    return persist(call, _ -> true);
  }

  static <T> T persist(Supplier<T> call, Predicate<T> done) {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .atMost(PATIENCE)
        .ignoreExceptionsMatching(
            failure -> failure instanceof CubbyException e && PASSING.contains(e.code()))
        .until(call::get, done);
  }

  /** Deletes something, which a try whose answer was lost may have done. */
  static void forget(Supplier<?> deletion) {
    try {
      persist(deletion);
    } catch (CubbyException e) {
      assertThat(e.code()).as(e::getMessage).isEqualTo(ErrorCode.NOT_FOUND);
    }
  }

  /** A start may fail, if it says so. One that has been ready may not. */
  static SandboxClient start(CubbyClient cubby, StartRequest.Builder builder) {
    Supplier<SandboxClient> attempt =
        () -> {
          StartRequest request =
              builder.key(UUID.randomUUID().toString()).waitUpTo(Duration.ZERO).build();
          return cubby.sandbox(persist(() -> cubby.start(request)).id());
        };
    return persist(attempt, SoakCalls::comesUp);
  }

  static boolean comesUp(SandboxClient sandbox) {
    return !persist(
            sandbox::status,
            now -> !Set.of(SandboxStatus.QUEUED, SandboxStatus.STARTING).contains(now.status()))
        .status()
        .isFinal();
  }

  static void stop(SandboxClient sandbox) {
    assertThat(persist(sandbox::stop, stopped -> stopped.status().isFinal()).status())
        .isEqualTo(SandboxStatus.TERMINATED);
  }

  /** The output of a command that is safe to repeat. */
  static String output(SandboxClient sandbox, String command) {
    ExecRequest request = ExecRequest.shell(command).waitUpTo(WAIT).build();
    return persist(() -> sandbox.exec(request), result -> Objects.equals(result.exitCode(), 0))
        .stdout();
  }

  static byte[] content(CubbyClient cubby, String artifact) {
    return persist(() -> read(cubby.artifacts().open(artifact)), Optional::isPresent).orElseThrow();
  }

  private static Optional<byte[]> read(InputStream download) {
    try (download) {
      return Optional.of(download.readAllBytes());
    } catch (IOException cut) {
      return Optional.empty();
    }
  }
}
