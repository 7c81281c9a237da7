package dev.cubby.worker.disk;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.OverlayAttributes;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The folder of one disk or snapshot, which need not exist. */
record Volume(Path folder) {
  private static final int ROOT_MODE = 0755;

  String name() {
    return String.valueOf(folder.getFileName());
  }

  /** Throws if it cannot tell: a disk that was taken for missing would be replaced. */
  boolean exists() {
    try {
      folder.getFileSystem().provider().checkAccess(folder);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    } catch (IOException e) {
      throw Failures.of("look for " + name(), e);
    }
  }

  Path upper() {
    return folder.resolve("upper");
  }

  Path work() {
    return folder.resolve("work");
  }

  ImageDigest image() throws IOException {
    return new ImageDigest(Files.readSymbolicLink(folder.resolve("image")).toString());
  }

  /** Adds all but the upper folder. A link holds the digest: unlike a file, it is never torn. */
  void furnish(ImageDigest image) throws IOException {
    Files.createDirectory(work());
    Files.createSymbolicLink(folder.resolve("image"), Path.of(image.value()));
  }

  /** The upper folder lends its owner and mode to the sandbox's root folder. */
  void addBlankUpper(int firstHostId) throws IOException {
    Folders.setOwner(Folders.ensure(upper(), ROOT_MODE), firstHostId, firstHostId);
  }

  /** Whether it holds no change to its image. */
  boolean isBlank(int firstHostId) throws IOException {
    try (Inode root = Inode.open(upper());
        Stream<Path> entries = Files.list(upper())) {
      Status status = root.status();
      return entries.findAny().isEmpty()
          && status.mode() == ROOT_MODE
          && status.uid() == firstHostId
          && status.gid() == firstHostId
          && root.attributeNames().stream()
              .allMatch(
                  name -> OverlayAttributes.isBookkeeping(name) || name.equals("security.selinux"));
    }
  }
}
