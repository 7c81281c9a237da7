package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.ErrorCode;
import org.junit.jupiter.api.Test;

/** What every {@link Disks} does, together with the runtime that fills them. */
public interface DisksContract {
  SandboxRuntime runtime();

  Disks disks();

  /** A sandbox and a disk with new ids, on an image that has bash. */
  SandboxSpec newSpec();

  @Test
  default void aDiskLastsFromItsFirstStartUntilItIsDeleted() {
    SandboxSpec spec = newSpec();
    new Shell(runtime().start(spec)).run("touch /workspace/old");
    runtime().stop(spec.id());
    assertThat(disks().list()).containsExactly(spec.disk());

    disks().delete(spec.disk());

    assertThat(disks().list()).isEmpty();
    assertThat(new Shell(runtime().start(spec)).run("ls /workspace")).isEmpty();
  }

  @Test
  default void aMissingDiskIsEmptyAndNeedsNoDeleting() {
    DiskId missing = DiskId.random();
    disks().delete(missing);
    assertThat(disks().usedBytes(missing)).isZero();
  }

  @Test
  default void measuresOnlyTheSpaceThatChangesTake() {
    SandboxSpec spec = newSpec();
    Shell shell = new Shell(runtime().start(spec));
    assertThat(disks().usedBytes(spec.disk())).isLessThan(1 << 20);

    shell.run(
        """
        cd /workspace
        head -c 8M /dev/urandom > data
        ln data same-data
        truncate -s 1G sparse
        ln -s /usr link
        sync data
        """);
    assertThat(disks().usedBytes(spec.disk())).isBetween(8L << 20, 9L << 20);

    shell.run("rm /workspace/*data");
    assertThat(disks().usedBytes(spec.disk())).isLessThan(1 << 20);
  }

  @Test
  default void aHardQuotaAndNothingElseStopsAWritePastTheLimit() {
    SandboxSpec roomy = newSpec();
    Limits limits = new Limits(1, roomy.limits().memoryBytes(), 256, 16 << 20);
    SandboxSpec spec =
        new SandboxSpec(roomy.id(), 1, roomy.disk(), roomy.image(), limits, roomy.isolation());

    Shell.Result write =
        new Shell(runtime().start(spec)).attempt("head -c 24M /dev/zero > /workspace/filler");

    if (disks().storage().hardQuota()) {
      assertThat(write.output()).contains("Disk quota exceeded");
      assertThat(disks().usedBytes(spec.disk())).isBetween(14L << 20, 20L << 20);
    } else {
      assertThat(write.output()).isEmpty();
      assertThat(disks().usedBytes(spec.disk())).isGreaterThanOrEqualTo(24 << 20);
    }
  }

  @Test
  default void aDiskStaysWithItsImage() {
    SandboxSpec spec = newSpec();
    runtime().start(spec);
    runtime().stop(spec.id());
    ImageDigest other = new ImageDigest("sha256:" + "1".repeat(64));

    assertRefused(
        ErrorCode.CONFLICT,
        () ->
            runtime()
                .start(
                    new SandboxSpec(
                        spec.id(), 1, spec.disk(), other, spec.limits(), spec.isolation())));

    assertThat(disks().list()).containsExactly(spec.disk());
  }
}
