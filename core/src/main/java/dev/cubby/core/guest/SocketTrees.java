package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.TreeEntry;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.input.BoundedInputStream;

/** Requests for whole trees. Names are held as ISO-8859-1, one character to a byte. */
final class SocketTrees implements GuestTrees {
  static final Duration LONGEST_CHANGE = Duration.ofMinutes(5);

  private final SocketFiles files;

  /** Takes checked entries, each file followed by exactly its content. */
  interface Reader<E extends Exception> {
    void entry(Entry entry) throws E;

    void content(byte[] bytes) throws E;
  }

  SocketTrees(Connection.Opener opener, String user) {
    this.files = new SocketFiles(opener, user);
  }

  @Override
  public Fingerprint fingerprint(
      String folder, List<String> leftOut, Instant since, Allowance allowance) {
    Fingerprinter fingerprinter = new Fingerprinter(since);
    read(folder, "", leftOut, true, allowance, fingerprinter);
    return fingerprinter.finish();
  }

  @Override
  public List<TreeEntry> survey(
      String folder, String child, List<String> leftOut, boolean digests, Allowance allowance) {
    Surveyor surveyor = new Surveyor(digests);
    read(folder, child, leftOut, digests, allowance, surveyor);
    return surveyor.finish();
  }

  @Override
  public void save(String path, Allowance allowance, DataOutputStream target) throws IOException {
    String child = path.substring(path.lastIndexOf('/') + 1);
    String top = new String(child.getBytes(UTF_8), ISO_8859_1);
    Reader<IOException> saver =
        new Reader<>() {
          @Override
          public void entry(Entry entry) throws IOException {
            // Otherwise one sandbox could plant files in another, beside the path that it restores.
            Failures.require(
                entry.name().equals(top) || entry.name().startsWith(top + "/"),
                "it sent what was not asked for");
            target.writeBoolean(true);
            entry.save(target);
          }

          @Override
          public void content(byte[] bytes) throws IOException {
            target.write(bytes);
          }
        };
    read(parent(path), child, List.of(), true, allowance, saver);
    target.writeBoolean(false);
  }

  @Override
  public void restore(String path, DataInputStream source) throws IOException {
    remove(path);
    String folder = parent(path);
    try (Upload upload =
        new Upload(files.open(files.request(Protocol.WRITE_TREE, folder), folder))) {
      upload.awaitConsent();
      while (source.readBoolean()) {
        Entry entry = Entry.load(source);
        upload.send(entry.toMessage(ISO_8859_1));
        if (entry.kind() == Entry.FILE) {
          upload.sendContent(part(source, entry.size()));
        }
      }
      upload.send(new Message(Protocol.END));
      upload.awaitCompletion();
    }
  }

  @Override
  public void remove(String path) {
    try (Connection connection = files.open(files.request(Protocol.REMOVE, path), path)) {
      connection.receive(LONGEST_CHANGE).expect(Protocol.END);
    }
  }

  private <E extends Exception> void read(
      String folder,
      String child,
      List<String> leftOut,
      boolean content,
      Allowance allowance,
      Reader<E> reader)
      throws E {
    Message request =
        files
            .request(Protocol.READ_SELECTION, folder)
            .text("The name", child)
            .texts("A pattern", leftOut)
            .flag(!content);
    try (Connection connection = files.open(request, folder)) {
      connection.receive().expect(Protocol.OK);
      TreeOrder order = new TreeOrder();
      for (Frame frame : connection.receiveUntilEnd()) {
        Entry entry = Entry.read(frame, ISO_8859_1);
        Failures.require(entry.kind() != Entry.OTHER, "a folder held a special file");
        order.check(entry);
        long size = content ? entry.contentBytes() : 0;
        allowance.take(size);
        reader.entry(entry);
        for (long left = size; left > 0; ) {
          byte[] bytes = connection.receive().expect(Protocol.DATA).rest();
          left -= bytes.length;
          Failures.require(left >= 0, "a file was longer than announced");
          allowance.requireTime();
          reader.content(bytes);
        }
      }
    }
  }

  private static InputStream part(InputStream source, long size) throws IOException {
    return BoundedInputStream.builder().setInputStream(source).setMaxCount(size).get();
  }

  private static String parent(String path) {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }
}
