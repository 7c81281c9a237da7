package dev.cubby.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Runs one target, and holds it to a bound on memory. */
record Trial(Target target) {
  /** Inputs have a few KiB, so a reader that passes this has believed a length. */
  private static final long MAX_ALLOCATED_BYTES = 64 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  static Trial of(String className) throws ReflectiveOperationException {
    if (ProcessHandle.current().pid() != 1) {
      throw new IllegalStateException("A target runs only under fuzz/confine.");
    }
    return new Trial(
        Class.forName(className).asSubclass(Target.class).getConstructor().newInstance());
  }

  boolean run(byte[] input) throws Exception {
    long before = THREADS.getTotalThreadAllocatedBytes();
    boolean accepted = target.run(input);
    long between = THREADS.getTotalThreadAllocatedBytes();
    // Loading classes takes memory too, but only the first time.
    if (between - before > MAX_ALLOCATED_BYTES) {
      target.run(input);
      assertThat(THREADS.getTotalThreadAllocatedBytes() - between)
          .as("the bytes allocated for an input of %d", input.length)
          .isLessThan(MAX_ALLOCATED_BYTES);
    }
    return accepted;
  }
}
