package dev.cubby.core.image;

import dev.cubby.core.oci.Spool;
import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What a server needs of its machine to bring images in.
 *
 * @param scratch a folder on the data's file system, for an archive while it is read
 * @param authorities the certificates that the machine trusts, in PEM
 * @param mirrors each {@code host:port} of the machine's package settings
 */
public record ImageHost(Path scratch, Path authorities, List<String> mirrors) {
  Spool spool(Settings settings, long maxBytes) throws IOException {
    return new Spool(new Spool.Room(scratch, maxBytes, settings.get(Settings.DISK_RESERVE)));
  }
}
