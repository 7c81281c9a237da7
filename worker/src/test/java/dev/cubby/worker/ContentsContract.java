package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Changes.Change;
import dev.cubby.core.runtime.Changes.Kind;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.layer.Tar;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every {@link SnapshotContents} does. */
public abstract class ContentsContract {
  private static final long ROOMY = 1 << 30;

  private SandboxSpec spec;
  private Shell shell;
  private SnapshotId latest;

  protected abstract Machine seams();

  /** A sandbox and a disk with new ids, on an image that has bash and Python. */
  protected abstract SandboxSpec newSpec();

  @Test
  void listsChangesWithTheirText() {
    SnapshotId first =
        after(
            """
            cd /workspace
            echo one > edited; echo gone > deleted; echo same > touched; echo file > replaced
            head -c 1M /dev/urandom > large
            """);
    SnapshotId second =
        after(
            """
            cd /workspace
            touch -r edited /dev/shm/time; echo two > edited; touch -r /dev/shm/time edited
            rm deleted large replaced; mkdir replaced; touch touched /etc/passwd
            printf 'h\\xc3\\xa9' > $'new\\xff'; printf '\\xff' > binary; mkfifo pipe
            ln -s /etc/shadow link; chmod 700 /opt /
            """);

    Changes changes = contents().changes(first, second, 100, 1000);

    assertThat(changes.listed())
        .containsExactly(
            new Change(Kind.MODIFIED, "/", null, null),
            new Change(Kind.MODIFIED, "/opt/", null, null),
            new Change(Kind.ADDED, "/workspace/binary", null, null),
            new Change(Kind.DELETED, "/workspace/deleted", "gone\n", ""),
            new Change(Kind.MODIFIED, "/workspace/edited", "one\n", "two\n"),
            new Change(Kind.DELETED, "/workspace/large", null, null),
            new Change(Kind.ADDED, "/workspace/link", null, null),
            new Change(Kind.ADDED, "/workspace/new\\xff", "", "hé"),
            new Change(Kind.ADDED, "/workspace/pipe", null, null),
            new Change(Kind.DELETED, "/workspace/replaced", "file\n", ""),
            new Change(Kind.ADDED, "/workspace/replaced/", null, null));
    assertThat(changes.textLeftOut()).isFalse();
    assertThat(contents().changes(first, second, 100, 8).textLeftOut()).isTrue();
    assertThat(counts(changes)).containsExactly(5L, 3L, 3L);
    assertThat(changes.supersededBytes()).isBetween(1L << 20, 2L << 20);
    assertThat(counts(contents().changes(second, first, 0, 0))).containsExactly(3L, 3L, 5L);
    assertThat(counts(contents().changes(first, first, 0, 0))).containsOnly(0L);
    assertThat(contents().changes(first, second, 100, 7).listed())
        .filteredOn(change -> change.before() != null)
        .map(Change::path)
        .containsExactly("/workspace/deleted");
  }

  @Test
  void countsAllAndListsWhatMattersMost() {
    SnapshotId busy =
        after(
            """
            mkdir -p /workspace/modules/a /var/x; touch /workspace/modules/a/{1..300} /var/x/y
            touch /workspace/main.c; rm -rf /opt
            """);

    Changes changes = contents().changes(null, busy, 4, 0);

    assertThat(counts(changes)).containsExactly(305L, 0L, 1L);
    assertThat(changes.listed())
        .map(Change::path)
        .containsExactly(
            "/opt/", "/workspace/main.c", "/workspace/modules/", "/workspace/modules/a/");
  }

  @Test
  void aVirtualenvItsLinksAFifoAndAnEmptyFolderComeBackAndALaterFileDoesNot() throws IOException {
    SnapshotId saved =
        after(
            """
            cd /workspace
            python3 -m venv --without-pip env; readlink env/bin/python3 | grep -q ^/
            echo text > one; chmod 2751 one; ln one two; mkfifo -m 620 pipe; mkdir -m 1770 empty
            """);
    String listing =
        """
        cd /workspace
        find . -type d -printf '%p %M\\n' -o -printf '%p %M %n %u %l %T@\\n' | sort
        """;
    String before = shell.run(listing);
    shell.run("touch /workspace/later");

    for (SnapshotId snapshot : List.of(saved, imported(export(saved)))) {
      Shell restored = start(snapshot);
      assertThat(restored.run(listing)).isEqualTo(before).doesNotContain("later");
      assertThat(restored.run("/workspace/env/bin/python -c 'import sys; print(sys.prefix)'"))
          .isEqualTo("/workspace/env");
      assertThat(restored.run("cd /workspace; echo more >> one; cat two")).isEqualTo("text\nmore");
    }
  }

  @Test
  void saysWhatALayerCannotHold() throws IOException {
    SnapshotId odd =
        after(
            """
            cd /workspace; touch kept .wh.kept; mkdir .wh..wh..opq; rm /etc/issue
            python3 - <<'END'
            import os, socket
            socket.socket(socket.AF_UNIX).bind("/etc/issue")
            os.setxattr("kept", "user.overlay.opaque", b"y")
            END
            """);
    ByteArrayOutputStream layer = new ByteArrayOutputStream();

    assertThat(contents().exportLayer(odd, layer))
        .satisfiesExactly(
            said -> assertThat(said).contains("Sockets", "/etc/issue"),
            said -> assertThat(said).contains(".wh.", "and 1 more"),
            said -> assertThat(said).contains("user.overlay", "/workspace/kept"));
    List<Change> lost = contents().changes(odd, imported(layer.toByteArray()), 100, 0).listed();
    if (seams().has(Limitation.COPIED_SNAPSHOTS)) { // The snapshot is that very layer.
      assertThat(lost).isEmpty();
      return;
    }
    assertThat(lost)
        .map(change -> change.kind() + " " + change.path())
        .containsExactly(
            "DELETED /etc/issue",
            "DELETED /workspace/.wh..wh..opq/",
            "DELETED /workspace/.wh.kept",
            "MODIFIED /workspace/kept");
  }

  @Test
  void takesALayerFromAnotherTool() throws IOException {
    byte[] layer =
        new Tar()
            .file("etc/apt/own", 0644, "")
            .file("etc/apt/.wh..wh..opq", 0, "")
            .file("etc/.wh.skel", 0, "")
            .file("bin/hello", 0755, "echo hello")
            .bytes();

    assertThat(start(imported(layer)).run("ls /etc/apt; test ! -e /etc/skel; /usr/bin/hello"))
        .isEqualTo("own\nhello");
  }

  @Test
  void refusesABadLayerAndKeepsNothing() throws IOException {
    byte[] good = new Tar().file("a", 0644, "text".repeat(1000)).bytes();
    byte[] leaving = new Tar().file("a/../../b", 0644, "").bytes();

    assertThat(assertRefused(ErrorCode.INVALID, () -> imported(Arrays.copyOf(good, 4608))))
        .hasMessageContaining("cut short");
    assertThat(assertRefused(ErrorCode.INVALID, () -> imported(leaving)))
        .hasMessageContainingAll("a/../../b", "leave the root");
    assertThat(seams().snapshots().list()).isEmpty();
  }

  @Test
  void refusesALargeLayerWithoutReadingItAll() throws IOException {
    byte[] start = new Tar().file("a", 0644, "").bytes();
    InputStream endless =
        new InputStream() {
          @Override
          public int read() {
            return 0;
          }

          @Override
          public int read(byte[] bytes, int offset, int length) {
            Arrays.fill(bytes, offset, offset + length, (byte) 0);
            return length;
          }
        };

    assertRefused(
        ErrorCode.TOO_LARGE,
        () ->
            importFrom(new SequenceInputStream(new ByteArrayInputStream(start), endless), 1 << 20));
    assertThat(seams().snapshots().list()).isEmpty();
  }

  @Test
  void aStreamThatBreaksFailsWithItsOwnErrorAndKeepsNothing() throws IOException {
    SnapshotId whole = after("head -c 4M /dev/urandom > /workspace/data");
    byte[] layer = export(whole);
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("broken");
          }

          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            return read();
          }
        };
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();

    for (int length : List.of(1 << 20, layer.length)) {
      InputStream upload =
          new SequenceInputStream(new ByteArrayInputStream(layer, 0, length), broken);
      assertThatThrownBy(() -> importFrom(upload, ROOMY)).hasMessage("broken");
    }
    assertThatThrownBy(() -> contents().exportLayer(whole, closed)).hasMessage("Stream closed");
    assertThat(export(whole)).isEqualTo(layer);
    assertThat(seams().snapshots().list()).containsExactly(whole);
  }

  @Test
  void namesWhatIsMissing() throws IOException {
    SnapshotId blank = imported(new Tar().bytes());
    SnapshotId missing = SnapshotId.random();
    ImageDigest noImage = new ImageDigest("sha256:" + "1".repeat(64));
    InputStream layer = new ByteArrayInputStream(new Tar().bytes());

    assertThat(counts(contents().changes(null, blank, 1, 1))).containsOnly(0L);
    assertRefused(ErrorCode.NOT_FOUND, () -> contents().changes(missing, blank, 1, 1));
    assertRefused(ErrorCode.NOT_FOUND, () -> contents().changes(blank, missing, 1, 1));
    assertRefused(ErrorCode.NOT_FOUND, () -> export(missing));
    assertRefused(
        ErrorCode.NOT_FOUND, () -> contents().importLayer(missing, noImage, ROOMY, layer));
  }

  private SnapshotContents contents() {
    return seams().contents();
  }

  /** Runs a script in this test's sandbox, and takes a snapshot. */
  SnapshotId after(String script) {
    if (shell == null) {
      spec = newSpec();
      shell = new Shell(seams().runtime().start(spec));
    }
    shell.run(script);
    SnapshotId snapshot = SnapshotId.random();
    seams().snapshots().take(snapshot, spec.disk(), latest);
    latest = snapshot;
    return snapshot;
  }

  private Shell start(SnapshotId snapshot) {
    SandboxSpec fork = newSpec();
    seams().snapshots().restore(snapshot, fork.disk());
    return new Shell(seams().runtime().start(fork));
  }

  byte[] export(SnapshotId snapshot) throws IOException {
    ByteArrayOutputStream layer = new ByteArrayOutputStream();
    assertThat(contents().exportLayer(snapshot, layer)).isEmpty();
    return layer.toByteArray();
  }

  private SnapshotId imported(byte[] layer) throws IOException {
    return importFrom(new ByteArrayInputStream(layer), ROOMY);
  }

  private SnapshotId importFrom(InputStream layer, long maxBytes) throws IOException {
    SnapshotId snapshot = SnapshotId.random();
    contents().importLayer(snapshot, newSpec().image(), maxBytes, layer);
    return snapshot;
  }

  private static List<Long> counts(Changes changes) {
    return List.of(changes.added(), changes.modified(), changes.deleted());
  }
}
