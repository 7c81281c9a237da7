package dev.cubby.cli.host;

import dev.cubby.core.id.Ids;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.settings.TlsIdentity;
import dev.cubby.core.text.TextFiles;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Locale;
import java.util.function.Supplier;

/** The files of the {@link Keyring}. Only root reads them, and each is made when it is missing. */
final class KeyringFiles {
  private static final int MAX_BYTES = 64 << 10;
  private static final int KEY_LENGTH = 52;
  private static final String KEY_BEGINS = "-----BEGIN PRIVATE KEY-----";

  private KeyringFiles() {}

  static Keyring readOrCreate(Installation installation) throws IOException {
    return new Keyring(
        sealingKey(installation.data().resolve("secrets.key")),
        authority(installation.data().resolve("authority.pem"), installation.id()));
  }

  private static String sealingKey(Path file) throws IOException {
    String key =
        readOrCreate(file, () -> Ids.randomText(KEY_LENGTH) + "\n")
            .strip()
            .toLowerCase(Locale.ROOT);
    if (!key.matches("[0-9a-z]{" + KEY_LENGTH + "}")) {
      throw CubbyException.invalid(
          "%s does not hold a key: one is %d letters and digits, alone in the file."
              .formatted(file, KEY_LENGTH),
          "Restore it from a backup. If you delete it, every secret must be set again.");
    }
    return key;
  }

  private static TlsIdentity authority(Path file, String installation) throws IOException {
    String pem =
        readOrCreate(
            file,
            () -> {
              TlsIdentity made = OwnAuthority.create(installation, Instant.now());
              return made.certificates() + made.key();
            });
    // Sandboxes are shown the first part.
    int split = Math.max(0, pem.indexOf(KEY_BEGINS));
    TlsIdentity identity = new TlsIdentity(pem.substring(0, split), pem.substring(split));
    try {
      var _ = identity.privateKey(identity.chain()[0]);
    } catch (GeneralSecurityException | IllegalArgumentException | CubbyException e) {
      throw CubbyException.invalid(
          file + " does not hold a certificate and then its key.",
          "Delete it, and the next cubby up makes a new one.");
    }
    return identity;
  }

  private static String readOrCreate(Path file, Supplier<String> content) throws IOException {
    if (!Files.exists(file)) {
      HostFiles.write(file, content.get(), HostFiles.Owner.ROOT, 0600);
    }
    return TextFiles.read(file, MAX_BYTES);
  }
}
