package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;

/**
 * Where the running server keeps its data. Another command may not have the variables that said so.
 */
record RunningStorage(String storeUrl, String bucket) {
  static void record(Installation installation, Settings settings) throws IOException {
    RunningStorage storage =
        new RunningStorage(settings.get(Settings.STORE_URL), settings.get(Settings.BLOBS_BUCKET));
    HostFiles.write(
        installation.storageFile(),
        Json.MAPPER.writeValueAsString(storage),
        HostFiles.Owner.ROOT,
        0600);
  }

  static RunningStorage read(Installation installation) throws IOException {
    return Json.MAPPER.readValue(
        Files.readString(installation.storageFile()), RunningStorage.class);
  }

  Settings asSettings() {
    return new Settings(Map.of(Settings.STORE_URL.key(), storeUrl));
  }

  @Override
  public String toString() {
    return "RunningStorage"; // The URL may hold a password.
  }
}
