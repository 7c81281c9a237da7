package dev.cubby.cli;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.sdk.Attachment;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;

/** Feeds this process's standard input to a command, on a thread that nothing waits for. */
final class StdinPump implements AutoCloseable {
  private final FileChannel stdin = new FileInputStream(FileDescriptor.in).getChannel();

  void start(Attachment command) {
    Thread.ofPlatform().daemon().name("stdin").start(() -> pump(command));
  }

  private void pump(Attachment command) {
    byte[] buffer = new byte[64 * 1024];
    try {
      for (int count; (count = stdin.read(ByteBuffer.wrap(buffer))) >= 0; ) {
        if (!command.write(buffer, 0, count)) {
          return;
        }
      }
    } catch (ClosedChannelException e) {
      return;
    } catch (IOException e) {
      Output.remark("Cannot read standard input: " + LocalFailures.reason(e) + ".");
    }
    command.closeStdin();
  }

  /** Ends a pending read, for which the JVM would delay its exit by 300 ms. */
  @Override
  public void close() throws IOException {
    stdin.close();
  }
}
