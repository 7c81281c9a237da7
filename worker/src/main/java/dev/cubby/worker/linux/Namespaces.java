package dev.cubby.worker.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * The namespaces and mounts of one throwaway thread. They belong to that thread and to the programs
 * that it runs, never to the JVM, and the kernel removes them when those end, however they end. So
 * the host's mount table never changes.
 */
public final class Namespaces {
  private static final int CLONE_FS = 0x200;
  private static final int CLONE_NEWNS = 0x20000;
  private static final int CLONE_NEWNET = 0x40000000;
  private static final int MS_RDONLY = 0x1;
  private static final int MS_NOSUID = 0x2;
  private static final int MS_NODEV = 0x4;
  private static final int MS_NOEXEC = 0x8;
  private static final int MS_REMOUNT = 0x20;
  private static final int MS_NOATIME = 0x400;
  private static final int MS_BIND = 0x1000;
  private static final int MS_REC = 0x4000;
  private static final int MS_PRIVATE = 0x40000;
  private static final int MS_SLAVE = 0x80000;
  private static final int MNT_DETACH = 2;
  private static final int S_IFCHR = 0x2000;

  /** Work for a throwaway thread. It must start no thread, which would inherit the namespaces. */
  @FunctionalInterface
  public interface Work<T> {
    T run(Namespaces own) throws IOException;
  }

  private Namespaces() {}

  /** Does work on a new thread that has a private copy of the host's mounts, and waits for it. */
  public static <T> T apart(Work<T> work) throws IOException {
    return onNewThread(null, MS_PRIVATE, work);
  }

  /** As {@link #apart(Work)}, with a copy of the mounts that {@link #keepMounts} returned. */
  public static <T> T apart(Descriptor mounts, Work<T> work) throws IOException {
    return onNewThread(mounts, MS_PRIVATE, work);
  }

  /**
   * As {@link #apart(Work)}, for work that calls {@link #keepMounts}. The copy goes on following
   * the host's mounts, so that it does not hold what the host has let go.
   */
  public static <T> T lasting(Work<T> work) throws IOException {
    return onNewThread(null, MS_SLAVE, work);
  }

  /**
   * A new network namespace, which lasts while the result is open or a process is in it.
   *
   * @param setUp runs in it, on a throwaway thread
   */
  public static Descriptor network(IORunnable setUp) throws IOException {
    return apart(own -> {
      own.renewProc();
      Libc.call("unshare", CLONE_NEWNET);
      setUp.run();
      return Descriptor.open(Path.of("/proc/thread-self/ns/net"));
    });
  }

  private static <T> T onNewThread(@Nullable Descriptor mounts, int propagation, Work<T> work)
      throws IOException {
    CompletableFuture<T> result = new CompletableFuture<>();
    Thread.ofPlatform()
        .name("namespaces")
        .daemon()
        .start(() -> {
          try {
            if (mounts != null) {
              Libc.call("unshare", CLONE_FS);
              Libc.call("setns", mounts, CLONE_NEWNS);
            }
            Libc.call("unshare", CLONE_NEWNS);
            Libc.call("mount", "none", "/", Libc.NULL, MS_REC | propagation, Libc.NULL);
            result.complete(work.run(new Namespaces()));
          } catch (IOException | RuntimeException | Error e) {
            result.completeExceptionally(e);
          }
        });
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /** Makes this thread's mounts last until the result is closed, or this process ends. */
  public Descriptor keepMounts() throws IOException {
    return Descriptor.open(Path.of("/proc/thread-self/ns/mnt"));
  }

  public void joinNetwork(Descriptor network) throws IOException {
    Libc.call("setns", network, CLONE_NEWNET);
  }

  /**
   * Gives this thread a /proc of its own, for setting a new namespace's sysctls. The host's would
   * cache them for each living namespace under the same names, and search them all at every lookup.
   * Without root the kernel refuses, so the host's stays.
   */
  public void renewProc() throws IOException {
    int flags = MS_NOSUID | MS_NODEV | MS_NOEXEC;
    Libc.attempt(
        Set.of(SystemCallException.EPERM), "mount", "proc", "/proc", "proc", flags, Libc.NULL);
  }

  public void mountTmpfs(Path target) throws IOException {
    Libc.call("mount", "tmpfs", target, "tmpfs", MS_NOSUID | MS_NODEV, "mode=0711,size=64m");
  }

  public void mountTmpfsForDevices(Path target) throws IOException {
    Libc.call("mount", "tmpfs", target, "tmpfs", MS_NOSUID | MS_NOEXEC, "mode=0711,size=4k");
  }

  /** Makes another file for one of the host's devices, which only {@code owner} can open. */
  public void copyDevice(Path device, Path copy, int owner) throws IOException {
    Libc.call("mknod", copy, S_IFCHR | 0600, Files.getAttribute(device, "unix:rdev"));
    Folders.setOwner(copy, owner, owner);
  }

  /** Mounts a read-only sysfs, which shows the devices of this thread's network namespace. */
  public void mountSysfs(Path target) throws IOException {
    int flags = MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC;
    Libc.call("mount", "sysfs", target, "sysfs", flags, Libc.NULL);
  }

  public void mountBtrfs(Path device, Path target, String options) throws IOException {
    Libc.call("mount", device, target, "btrfs", MS_NODEV | MS_NOATIME, options);
  }

  /** Mounts an overlay on which setuid works, device files do not, and reading writes nothing. */
  public void mountOverlay(Path target, String options) throws IOException {
    Libc.call("mount", "overlay", target, "overlay", MS_NODEV | MS_NOATIME, options);
  }

  /**
   * Shows a program, or a folder of them, read-only at {@code target}, runnable even if it lies on
   * a noexec mount.
   */
  public void bindProgram(Path source, Path target) throws IOException {
    Libc.call("mount", source, target, Libc.NULL, MS_BIND, Libc.NULL);
    int flags = MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV;
    Libc.call("mount", "none", target, Libc.NULL, flags, Libc.NULL);
  }

  public void bindFolder(Path source, Path target) throws IOException {
    Libc.call("mount", source, target, Libc.NULL, MS_BIND, Libc.NULL);
  }

  public void unmount(Path target) throws IOException {
    Libc.call("umount2", target, MNT_DETACH);
  }
}
