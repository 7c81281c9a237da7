package dev.cubby.server.http;

import dev.cubby.core.call.PieceStream;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.io.Content;

/** The files of a {@code multipart/form-data} body, one after the other, each as a stream. */
public final class FormParts {
  private static final Pattern TRAILING_SPACES = Pattern.compile(".*filename=\"[^\"]*[^\" ]( +)\"");
  private static final int PIECE_BYTES = 64 << 10;
  private static final int MAX_HEADER_BYTES = 8 << 10;

  /** For all that comes between two files' bytes. */
  private static final int MAX_OTHER_BYTES = 1 << 20;

  private final InputStream body;
  private final MultiPart.Parser parser;
  private final Deque<File> files = new ArrayDeque<>();
  private boolean begun;
  private boolean failed;
  private boolean complete;
  private boolean atEnd;
  private long otherBytes;

  /** One file. It ends only once the next has begun, or the whole form has arrived and is sound. */
  public final class File extends PieceStream {
    private final String name;

    private File(String name) {
      this.name = name;
    }

    /** What its sender calls it. */
    public String name() {
      return name;
    }

    @Override
    protected boolean produce() throws IOException {
      return files.size() == 1 && parse();
    }

    private void add(byte[] bytes) {
      pieces().writeBytes(bytes);
    }
  }

  public FormParts(String contentType, InputStream body, int maxParts) {
    String boundary = MultiPart.extractBoundary(contentType);
    if (boundary == null || !boundary.matches("[ -~]{1,200}")) {
      throw malformed();
    }
    this.body = body;
    parser = new MultiPart.Parser(boundary, new Listener());
    parser.setPartHeadersMaxLength(MAX_HEADER_BYTES);
    parser.setMaxParts(maxParts);
  }

  public static boolean isForm(String contentType) {
    return contentType.strip().toLowerCase(Locale.ROOT).startsWith("multipart/form-data");
  }

  /** Call it once the file before has been read to its end. */
  public Optional<File> next() throws IOException {
    if (begun) {
      files.poll();
    }
    begun = true;
    while (files.isEmpty() && parse()) {
      // Other fields are skipped.
    }
    return Optional.ofNullable(files.peek());
  }

  /** Returns whether there was anything left to parse. */
  private boolean parse() throws IOException {
    if (atEnd) {
      return false;
    }
    byte[] piece = body.readNBytes(PIECE_BYTES); // A new one, since the parser may keep it.
    atEnd = piece.length < PIECE_BYTES;
    otherBytes += piece.length;
    parser.parse(Content.Chunk.from(ByteBuffer.wrap(piece), atEnd));
    if (failed || otherBytes > MAX_OTHER_BYTES || (atEnd && !complete)) {
      throw malformed();
    }
    return true;
  }

  private static CubbyException malformed() {
    return CubbyException.invalid(
        "The form is malformed or incomplete, or holds much besides its file.",
        "Send it again with only the file, as curl -F file=@FILE does.");
  }

  /** The parser swallows what a listener throws, so a failure is left for {@link #parse}. */
  private final class Listener extends MultiPart.AbstractPartsListener {
    private boolean inFile;
    private String trailing = "";

    /** Jetty trims a name, in which spaces count. */
    @Override
    public void onPartHeader(String name, String value) {
      super.onPartHeader(name, value);
      if (name.equalsIgnoreCase("Content-Disposition")) {
        Matcher spaces = TRAILING_SPACES.matcher(value);
        trailing = spaces.matches() ? spaces.group(1) : "";
      }
    }

    @Override
    public void onPartHeaders() {
      inFile = getFileName() != null && !getFileName().isEmpty();
      if (inFile) {
        files.add(
            new File(getFileName().endsWith(trailing) ? getFileName() : getFileName() + trailing));
        otherBytes = 0;
      }
    }

    @Override
    public void onPartContent(Content.Chunk chunk) {
      if (inFile) {
        byte[] bytes = new byte[chunk.remaining()];
        chunk.getByteBuffer().slice().get(bytes);
        files.getLast().add(bytes);
        otherBytes = 0;
      }
    }

    @Override
    public void onPart(String field, String fileName, HttpFields headers) {
      inFile = false;
    }

    @Override
    public void onComplete() {
      complete = true;
    }

    @Override
    public void onFailure(Throwable failure) {
      failed = true;
    }
  }
}
