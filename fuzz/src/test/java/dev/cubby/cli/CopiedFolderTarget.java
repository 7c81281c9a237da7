package dev.cubby.cli;

import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Target;
import dev.cubby.fuzz.Yard;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;

/** A folder that {@code cubby cp} unpacks, from an outline. Nothing outside it changes. */
public final class CopiedFolderTarget implements Target {
  private final Yard yard = new Yard();

  public CopiedFolderTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() {
    return Bytes.each(
        "5\ta/\n0\ta/f\ttext\n1\th\ta/f\n2\tl\ta\n0\t./b/c/f\n6\tp",
        "2\tl\t../out\n0\tk/file\tx\n1\th\tk/file\n5\tj",
        "2\tl\t@\n2\tm\t@/file\n0\tn\tx\n0\t.,/out/new\n0\tl.new");
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    byte[] archive = yard.archive(input);
    PrintStream remarks = System.err;
    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    try {
      Unpacker.unpack(new ByteArrayInputStream(archive), yard.root(), 0755);
      return true;
    } catch (CubbyException | IOException _) {
      return false;
    } finally {
      System.setErr(remarks);
      yard.checkAndClear();
    }
  }
}
