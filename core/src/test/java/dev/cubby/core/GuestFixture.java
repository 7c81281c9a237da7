package dev.cubby.core;

import dev.cubby.core.guest.TestSandbox;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A core whose sandboxes all share one real guest, so that their files are real. */
abstract class GuestFixture extends CoreFixture {
  TestSandbox guest;
  String id;

  @BeforeEach
  void startGuest() throws IOException {
    guest = TestSandbox.start();
    machine.guestSocket = guest.address().socket();
    id = start(StartRequest.builder().name("dev")).id();
  }

  @AfterEach
  void stopGuest() throws IOException {
    guest.close();
  }

  Step lastStep() {
    return sandboxes.steps(owner, id, null).steps().getFirst();
  }

  /** The files in the store of blobs, drafts included. */
  long blobCount() throws IOException {
    try (Stream<Path> files = Files.walk(directory.resolve("blobs"))) {
      return files.filter(Files::isRegularFile).count();
    }
  }

  static String token(String url) {
    return URI.create(url).getPath().split("/", -1)[2];
  }
}
