package dev.cubby.fuzz;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.io.input.BoundedInputStream;

/** The far end of a Unix socket in a folder of its own. It says an input, and then only listens. */
public final class Talker {
  /** It then hangs up, as a guest does whose disk is full. */
  public static final int MAX_HEARD_BYTES = 1 << 20;

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
  private final UnixDomainSocketAddress address;
  private final ServerSocketChannel listener;
  private Future<byte[]> heard;

  public Talker() throws IOException {
    address = UnixDomainSocketAddress.of(Files.createTempDirectory("talker").resolve("socket"));
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
  }

  public String path() {
    return address.getPath().toString();
  }

  /** To the next caller. */
  public void willSay(byte[] input) {
    heard = thread.submit(() -> converse(input));
  }

  public SocketChannel saying(byte[] input) throws IOException {
    willSay(input);
    return SocketChannel.open(address);
  }

  /** Returns once the caller has hung up, so a connection that is left open is a finding. */
  public byte[] heard() throws InterruptedException, ExecutionException {
    return heard.get();
  }

  private byte[] converse(byte[] input) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (SocketChannel caller = listener.accept()) {
      try {
        Channels.newOutputStream(caller).write(input);
        caller.shutdownOutput();
        BoundedInputStream.builder()
            .setInputStream(Channels.newInputStream(caller))
            .setMaxCount(MAX_HEARD_BYTES)
            .get()
            .transferTo(bytes);
      } catch (IOException _) {
        // The caller hung up before it had read everything.
      }
    }
    return bytes.toByteArray();
  }
}
