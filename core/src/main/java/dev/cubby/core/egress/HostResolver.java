package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Looks names up as any program on this machine would, with a bound on each sandbox's share. */
final class HostResolver implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final List<InetAddress> LOOPBACK =
      List.of(InetAddress.ofLiteral("127.0.0.1"), InetAddress.ofLiteral("::1"));

  private final Quota lookups = new Quota(32, 256);

  // A lookup blocks in the C library, where a virtual thread would hold up its carrier.
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("egress-lookup").daemon().factory());

  /** Empty if the name has no address. */
  List<InetAddress> resolve(SandboxId sandbox, String name)
      throws TimeoutException, InterruptedException {
    if (name.equals(Loopback.NAME)) {
      return LOOPBACK;
    }
    if (!lookups.take(sandbox, TIMEOUT)) {
      throw new TimeoutException();
    }
    try {
      return threads.submit(() -> lookUp(sandbox, name)).get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IllegalStateException("The lookup of " + name + " failed", e);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private List<InetAddress> lookUp(SandboxId sandbox, String name) {
    try {
      return List.of(InetAddress.getAllByName(name));
    } catch (UnknownHostException e) {
      return List.of();
    } finally {
      lookups.giveBack(sandbox);
    }
  }
}
