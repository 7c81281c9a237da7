package dev.cubby.fuzz;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;

/** A place to unpack into, beside a folder {@code out} that must stay as it is. */
public final class Yard {
  private final Path top = Files.createTempDirectory("yard");
  private final Path out = Files.createDirectory(top.resolve("out"));
  private final Path file = Files.writeString(out.resolve("file"), "outside");
  private final List<Object> before;

  public Yard() throws IOException {
    // A time that no change can leave as it is, however coarse the clock.
    Files.setLastModifiedTime(out, FileTime.fromMillis(1));
    Files.setLastModifiedTime(file, FileTime.fromMillis(1));
    before = describeOutside();
  }

  /** It does not exist yet. */
  public Path root() {
    return top.resolve("root");
  }

  /** As {@link Tars#fromOutline}, with {@code @} for the absolute path of {@code out}. */
  public byte[] archive(byte[] outline) throws IOException {
    return Tars.fromOutline(Bytes.text(outline).replace("@", out.toString()));
  }

  public void checkAndClear() throws IOException {
    Folders.delete(root());
    assertThat(describeOutside()).as("what is outside the folder").isEqualTo(before);
  }

  private List<Object> describeOutside() throws IOException {
    List<Object> facts = new ArrayList<>(Folders.names(top));
    facts.add(Files.readAttributes(top, "unix:mode,uid,gid"));
    for (Path path : List.of(out, file)) {
      facts.add(
          Files.readAttributes(
              path, "unix:ino,mode,uid,gid,size,lastModifiedTime,ctime", NOFOLLOW_LINKS));
    }
    return facts;
  }
}
