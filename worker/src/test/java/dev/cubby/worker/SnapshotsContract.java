package dev.cubby.worker;

import static dev.cubby.core.runtime.Snapshots.Outcome.TAKEN;
import static dev.cubby.core.runtime.Snapshots.Outcome.UNCHANGED;
import static dev.cubby.worker.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.sdk.ErrorCode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What every {@link Snapshots} does, together with the disks that it copies. */
public interface SnapshotsContract extends Limited {
  /** Files of every kind, and changes of every kind to the image's own. */
  String ODD_FILES =
      """
      import os, socket, struct
      os.chdir('/workspace')
      def write(name, data=b'text'):
          with open(name, 'wb') as f: f.write(data)
      write('setuid'); os.chown('setuid', 1000, 50); os.chmod('setuid', 0o6751)
      write('old'); os.utime('old', ns=(1, 1234567890123456789))
      write('tagged'); os.setxattr('tagged', b'user.\\xff', b'\\0\\1\\xfe'); os.setxattr('tagged', 'user.none', b'')
      write(b'not utf-8 \\xff\\xfe\\n'); os.symlink(b'\\xff', 'odd link'); os.lchown('odd link', 7, 8)
      os.symlink('/etc/shadow', 'absolute'); os.symlink('../../../..', 'up')
      os.mkdir('shared'); write('shared/before')
      acl = struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *e) for e in
          [(1, 7, -1), (2, 5, 1000), (4, 5, -1), (16, 5, -1), (32, 0, -1)])
      os.setxattr('shared', 'system.posix_acl_default', acl); os.chmod('shared', 0o3775)
      write('shared/after'); os.link('shared/after', 'twin'); os.link('twin', 'triplet')
      os.mkfifo('fifo'); os.link('fifo', 'fifo twin'); socket.socket(socket.AF_UNIX).bind('socket')
      with open('sparse', 'wb') as f: f.seek(40 << 20); f.write(b'middle'); f.truncate(80 << 20)
      os.mkdir('locked', 0)
      os.system('rm -r /etc/apt /etc/issue /etc/issue.net; mkdir /etc/apt; mv /etc/skel /etc/moved')
      for _ in range(1500): os.mkdir('deep'); os.chdir('deep')
      write('bottom')
      """;

  /** Prints all that can be seen of those files. */
  String DESCRIBE =
      """
      import hashlib, os, stat, sys
      sys.setrecursionlimit(10000)
      first = {}
      def describe(name, depth):
          s = os.lstat(name)
          facts = [depth, name, oct(s.st_mode), s.st_uid, s.st_gid, s.st_mtime_ns]
          facts += [(a, os.getxattr(name, a, follow_symlinks=False))
                    for a in sorted(os.listxattr(name, follow_symlinks=False))]
          if not stat.S_ISDIR(s.st_mode): facts += [s.st_nlink, first.setdefault(s.st_ino, name)]
          if stat.S_ISLNK(s.st_mode): facts += [os.readlink(name)]
          if stat.S_ISREG(s.st_mode):
              with open(name, 'rb') as f: facts += [s.st_blocks < 100, hashlib.md5(f.read()).hexdigest()]
          print(ascii(facts))
          if stat.S_ISDIR(s.st_mode):
              os.chdir(name)
              for child in sorted(os.listdir()): describe(child, depth + 1)
              os.chdir('..')
      os.chdir('/'); describe('workspace', 0)
      print([sorted(os.listdir(folder)) for folder in ['/etc', '/etc/apt', '/etc/moved']])
      """;

  SandboxRuntime runtime();

  Disks disks();

  Snapshots snapshots();

  /** A sandbox and a disk with new ids, on an image that has bash and Python. */
  SandboxSpec newSpec();

  @Test
  default void aRestoredDiskIsExactAndNeedsNeitherItsSourceNorEarlierSnapshots() {
    SandboxSpec spec = newSpec();
    Shell shell = start(spec);
    if (has(Limitation.COPIED_SNAPSHOTS)) {
      shell.python(
          ODD_FILES.replace("range(1500)", "range(800)") + "os.unlink('/workspace/socket')");
    } else {
      shell.python(ODD_FILES);
    }
    SnapshotId first = take(spec, null);
    shell.run("echo more >> /workspace/tagged");
    String expected = shell.python(DESCRIBE);
    SnapshotId second = take(spec, first);
    shell.run("echo later > /workspace/old; rm /workspace/twin");
    runtime().stop(spec.id());
    disks().delete(spec.disk());
    snapshots().delete(first);

    SandboxSpec fork = restore(second);
    snapshots().delete(second);

    assertThat(expected).contains("'bottom'", "posix_acl_default", "'moved'");
    assertThat(start(fork).python(DESCRIBE)).isEqualTo(expected);
    assertThat(snapshots().list()).isEmpty();
  }

  @Test
  default void forksChangeNeitherEachOtherNorTheirSnapshot() {
    SandboxSpec spec = newSpec();
    start(spec).run("echo base > /workspace/note");
    SnapshotId base = take(spec, null);
    SandboxSpec fork = restore(base);

    start(fork).run("echo fork >> /workspace/note; chmod 600 /workspace/note");
    SnapshotId later = take(fork, base);

    String show = "cat /workspace/note; stat -c %a /workspace/note";
    assertThat(start(restore(base)).run(show)).isEqualTo("base\n644");
    assertThat(start(restore(later)).run(show)).isEqualTo("base\nfork\n600");
  }

  @Test
  default void mountingAndReadingAreNoChange() {
    String read = "cat /workspace/* /etc/passwd > /dev/null; ls -lR /etc /workspace > /dev/null";
    SandboxSpec spec = newSpec();
    Shell shell = start(spec);
    shell.run("ls -lR /etc /workspace > /dev/null");
    assertUnchanged(spec, null);

    shell.run("cd /workspace; echo a > a; ln a b; ln -s a c; rm /etc/issue /etc/issue.net");
    SnapshotId taken = SnapshotId.random();
    assertTaken(taken, spec, null);
    shell.run(read);
    assertUnchanged(spec, taken);

    runtime().stop(spec.id());
    start(spec).run(read);
    assertUnchanged(spec, taken);

    SandboxSpec fork = restore(taken);
    assertUnchanged(fork, taken);
    start(fork).run(read);
    assertUnchanged(fork, taken);
    assertThat(snapshots().list()).containsExactly(taken);
  }

  @Test
  default void everyChangeIsNoticedEvenWithItsTimesPutBack() {
    SandboxSpec spec = newSpec();
    Shell shell = start(spec);
    SnapshotId last = null;
    for (String change :
        List.of(
            "chmod 751 /",
            "mkdir a b; echo 1 > a/f; echo 2 > b/f; rm /etc/issue; touch /etc/shells",
            "echo 3 > a/f",
            "mv a c; mv b a; mv c b",
            "chown 5 a",
            "python3 -c \"import os; os.setxattr('a', 'user.k', b'v')\"",
            "ln -f a/f b/f",
            "rm /etc/shells",
            "rm a/f")) {
      shell.run("cd /workspace; " + change);
      if (last != null) {
        shell.run("touch -d @1 /etc; find /workspace -newermt @1 -exec touch -d @1 {} +");
      }
      SnapshotId next = SnapshotId.random();
      assertTaken(next, spec, last);
      assertUnchanged(spec, next);
      last = next;
    }
  }

  @Test
  default void aSecondWriteThroughAMappingIsNoticedAndKept() {
    SandboxSpec spec = newSpec();
    Shell shell = start(spec);
    shell.run(
        """
        head -c 8192 /dev/zero > /workspace/mapped; mkfifo /dev/shm/ask /dev/shm/done
        setsid python3 -c "
        import mmap, os
        pages = mmap.mmap(os.open('/workspace/mapped', os.O_RDWR), 0)
        while True:
            pages[:3] = open('/dev/shm/ask', 'rb').read()
            open('/dev/shm/done', 'w').close()
        " > /dev/null 2>&1 &
        printf one > /dev/shm/ask; cat /dev/shm/done
        """);
    SnapshotId first = take(spec, null);

    shell.run("printf two > /dev/shm/ask; cat /dev/shm/done");

    SnapshotId second = SnapshotId.random();
    assertTaken(second, spec, first);
    assertThat(start(restore(second)).run("head -c 3 /workspace/mapped")).isEqualTo("two");
  }

  @Test
  default void aDiskHasChangedIfThePreviousSnapshotIsGoneOrAnotherDisks() {
    SandboxSpec spec = newSpec();
    SandboxSpec other = newSpec();
    start(spec).run("echo 1 > /workspace/note");
    start(other).run("echo 2 > /workspace/note");
    SnapshotId gone = take(spec, null);
    snapshots().delete(gone);

    for (SnapshotId previous : List.of(gone, take(other, null))) {
      assertTaken(SnapshotId.random(), spec, previous);
    }
  }

  @Test
  default void aSandboxThatSwapsFoldersForLinksCannotLeadTheCopyOut() {
    SandboxSpec spec = newSpec();
    start(spec)
        .run(
            """
            cd /workspace; mkdir -p real/inner away; touch real/inner/{1..20}; ln -s /etc link
            setsid sh -c 'while :; do
              mv -T real spare; mv -T link real; mv -T real link; mv -T spare real
              mv real/inner away; mv away/inner real
            done' > /dev/null 2>&1 &
            """);
    List<SnapshotId> taken = Stream.generate(() -> take(spec, null)).limit(5).toList();
    runtime().stop(spec.id());

    for (SnapshotId id : taken) {
      assertThat(start(restore(id)).run("find /workspace -name passwd -o -name image")).isEmpty();
    }
  }

  @Test
  default void callsAreSafeToRepeatAndSayWhatIsMissing() {
    SandboxSpec spec = newSpec();
    Shell shell = start(spec);
    shell.run("head -c 4M /dev/urandom > /workspace/data");
    SnapshotId id = take(spec, null);
    shell.run("rm /workspace/data");

    snapshots().take(id, spec.disk(), null);
    snapshots().restore(id, spec.disk());

    assertThat(snapshots().list()).containsExactly(id);
    assertThat(snapshots().usedBytes(id)).isBetween(4L << 20, 5L << 20);
    assertThat(disks().usedBytes(spec.disk())).isLessThan(1 << 20);
    assertThat(shell.run("ls /workspace")).isEmpty();

    snapshots().delete(id);
    snapshots().delete(id);
    assertThat(snapshots().usedBytes(id)).isZero();
    assertRefused(ErrorCode.NOT_FOUND, () -> snapshots().restore(id, DiskId.random()));
    assertRefused(ErrorCode.NOT_FOUND, () -> snapshots().take(id, DiskId.random(), null));
    assertRefused(ErrorCode.NOT_FOUND, () -> snapshots().checkpoint(id, DiskId.random(), null));
    assertThat(disks().list()).containsExactly(spec.disk());
  }

  private Shell start(SandboxSpec spec) {
    return new Shell(runtime().start(spec));
  }

  private SnapshotId take(SandboxSpec spec, @Nullable SnapshotId previous) {
    SnapshotId id = SnapshotId.random();
    snapshots().take(id, spec.disk(), previous);
    return id;
  }

  private SandboxSpec restore(SnapshotId id) {
    SandboxSpec spec = newSpec();
    snapshots().restore(id, spec.disk());
    return spec;
  }

  private void assertUnchanged(SandboxSpec spec, @Nullable SnapshotId previous) {
    assertThat(snapshots().checkpoint(SnapshotId.random(), spec.disk(), previous))
        .isEqualTo(has(Limitation.NO_AUTOMATIC_CHECKPOINTS) ? Snapshots.Outcome.COSTLY : UNCHANGED);
  }

  private void assertTaken(SnapshotId id, SandboxSpec spec, @Nullable SnapshotId previous) {
    Snapshots.Outcome outcome = snapshots().checkpoint(id, spec.disk(), previous);
    if (has(Limitation.NO_AUTOMATIC_CHECKPOINTS)) {
      assertThat(outcome).isEqualTo(Snapshots.Outcome.COSTLY);
      snapshots().take(id, spec.disk(), previous);
    } else {
      assertThat(outcome).as("the checkpoint after %s", previous).isEqualTo(TAKEN);
    }
  }
}
