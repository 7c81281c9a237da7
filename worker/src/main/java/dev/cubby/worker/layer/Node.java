package dev.cubby.worker.layer;

import dev.cubby.worker.linux.OpenFile;
import dev.cubby.worker.linux.OpenFolder;
import dev.cubby.worker.linux.Status;
import dev.cubby.worker.linux.Xattrs;
import java.io.IOException;

/**
 * What a sandbox sees under a name. It is usable while its {@link MergedFolder} is open.
 *
 * @param holder the real folder that it is in
 * @param inUpper whether the disk holds it, and not the image
 */
public record Node(OpenFolder holder, String name, Status status, boolean inUpper) {
  public boolean isFolder() {
    return status.isFolder();
  }

  public OpenFile open() throws IOException {
    return holder.file(name);
  }

  /** Empty unless it is a symbolic link. */
  public String target() throws IOException {
    return status.type() == Status.Type.SYMBOLIC_LINK ? holder.linkTarget(name) : "";
  }

  public Xattrs xattrs() {
    return holder.xattrs(name);
  }
}
