package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.path.OpenFile;
import dev.cubby.core.path.PathDetails;
import dev.cubby.core.path.PathDetails.Target;
import dev.cubby.sdk.FileEntry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.Map;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PathsTest extends SandboxTestBase {
  private GuestPaths paths;

  @BeforeEach
  void actForTheUser() {
    paths = guest.paths("user", "user.test.");
  }

  @Test
  void theUserHasAHomeAndOwnsWhatRootsRightsMake() throws IOException {
    assertThat(paths.home()).contains("/home/user");
    assertThat(guest.paths("stranger", "user.").home()).isEmpty();

    sandbox.output(Script.of("chmod 700 /root; echo old > /root/a; chmod 4750 /root/a").as("root"));
    put("/root/a", "new");
    put("/top/dir/b", "b");
    assertThat(paths.makeFolder("/root/x/y")).isTrue();
    assertThat(
            sandbox.output(
                Script.of("stat -c '%U:%G %a' /root/a /top /top/dir/b /root/x/y").as("root")))
        .isEqualTo("user:user 750\nuser:user 755\nuser:user 644\nuser:user 755\n");
    paths.remove("/root");
    assertRefused(NOT_FOUND, "/root", () -> paths.describe("/root"));
  }

  @Test
  void detailsNameOwnersAndWhereLinksLead() {
    sandbox.output(
        Script.of("echo hi > a; chown 77:staff a; chmod 640 a; ln -s a b; ln -s b c; ln -s no d")
            .as("root"));
    PathDetails file = paths.describe("/workspace/a");
    assertThat(file)
        .isEqualTo(
            new PathDetails(
                "/workspace/a",
                FileEntry.Type.FILE,
                0640,
                3,
                file.modifiedAt(),
                "77",
                "staff",
                null,
                Map.of()));
    PathDetails link = paths.describe("/workspace/c");
    assertThat(link.type()).isEqualTo(FileEntry.Type.SYMLINK);
    assertThat(link.owner()).isEqualTo("root");
    assertThat(link.target()).isEqualTo(new Target("/workspace/a", FileEntry.Type.FILE, 0640));
    assertThat(paths.describe("/workspace/d").target())
        .isEqualTo(new Target("no", FileEntry.Type.SYMLINK, 0777));
    assertRefused(NOT_FOUND, "does not exist", () -> paths.describe("/workspace/a/below"));
  }

  @Test
  void aListingIsSortedToItsDepthAndFollowsOnlyItsTop() {
    sandbox.output("mkdir -p t/b/c/d; touch t/a t/b/z t/c; ln -s .. t/b/up; ln -s t link");
    assertThat(paths.list("/workspace/link", 2))
        .extracting(each -> each.path().substring("/workspace/link/".length()))
        .containsExactly("a", "b", "b/c", "b/up", "b/z", "c");
    assertThat(paths.list("/workspace/t", Integer.MAX_VALUE)).hasSize(7);
    assertThat(paths.list("/", 1)).extracting(PathDetails::path).contains("/workspace");
    assertRefused(INVALID, "not a folder", () -> paths.list("/workspace/t/a", 1));
    assertRefused(NOT_FOUND, "does not exist", () -> paths.list("/workspace/no", 1));
  }

  @Test
  void metadataIsOneNamespaceOfAttributesAndEachPutReplacesIt() throws IOException {
    paths.put("/workspace/a", Map.of("one", "1", "none", ""), new NullInputStream(0));
    var attributes =
        Files.getFileAttributeView(
            sandbox.workspace().resolve("a"), UserDefinedFileAttributeView.class);
    assertThat(attributes.list()).containsExactlyInAnyOrder("test.one", "test.none");
    attributes.write("other", UTF_8.encode("hidden"));
    attributes.write("test.binary", ByteBuffer.allocate(2));
    assertThat(paths.describe("/workspace/a").metadata()).isEqualTo(Map.of("one", "1", "none", ""));
    put("/workspace/a", "");
    assertThat(paths.describe("/workspace/a").metadata()).isEmpty();
  }

  @Test
  void anOpenFileOutlastsItsReplacementAndAFailedPutChangesNothing() throws IOException {
    put("/small/a", "0123456789");
    try (OpenFile file = paths.open("/small/a")) {
      put("/small/a", "short");
      var bytes = new ByteArrayOutputStream();
      assertThat(file.size()).isEqualTo(10);
      assertThat(file.copy(6, 99, bytes)).isEqualTo(4);
      assertThat(bytes.toString(UTF_8)).isEqualTo("6789");
    }
    assertRefused(
        TOO_LARGE, "no room", () -> paths.put("/small/a", Map.of(), new NullInputStream(9 << 20)));
    assertThat(sandbox.output("ls -A /small; cat /small/a")).isEqualTo("a\nshort");
    assertRefused(INVALID, "a folder", () -> paths.open("/small"));
  }

  @Test
  void foldersAreMadeOnceAndThingsMoveWithinAFileSystem() throws IOException {
    assertThat(paths.makeFolder("/workspace/a/b")).isTrue();
    assertThat(paths.makeFolder("/workspace/a/b")).isFalse();
    put("/workspace/a/b/file", "x");
    assertRefused(INVALID, "not a folder", () -> paths.makeFolder("/workspace/a/b/file"));

    paths.move("/workspace/a/b", "/workspace/c/d");
    assertRefused(
        NOT_FOUND, "/workspace/a/b", () -> paths.move("/workspace/a/b", "/workspace/e/f"));
    assertRefused(INVALID, "not empty", () -> paths.move("/workspace/a", "/workspace/c"));
    assertRefused(INVALID, "another file system", () -> paths.move("/workspace/c", "/small/c"));
    assertThat(sandbox.output("find . | sort")).isEqualTo(".\n./a\n./c\n./c/d\n./c/d/file\n");
  }

  private void put(String path, String text) throws IOException {
    paths.put(path, Map.of(), new ByteArrayInputStream(text.getBytes(UTF_8)));
  }
}
