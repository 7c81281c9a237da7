package dev.cubby.server.link;

import dev.cubby.core.call.PieceStream;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.io.Content;
import org.jspecify.annotations.Nullable;

/**
 * The one file of a {@code multipart/form-data} body, as a stream. It ends only once the whole form
 * has arrived and is sound.
 */
final class FormFile extends PieceStream {
  private static final int PIECE_BYTES = 64 << 10;
  private static final int MAX_HEADER_BYTES = 8 << 10;
  private static final int MAX_PARTS = 16;

  /** For all in a form that is not its file. */
  private static final int MAX_OTHER_BYTES = 1 << 20;

  private final InputStream body;
  private final MultiPart.Parser parser;
  private @Nullable String name;
  private @Nullable CubbyException refusal;
  private boolean complete;
  private long otherBytes;

  FormFile(String contentType, InputStream body) {
    String boundary = MultiPart.extractBoundary(contentType);
    if (boundary == null || !boundary.matches("[ -~]{1,200}")) {
      throw malformed();
    }
    this.body = body;
    parser = new MultiPart.Parser(boundary, new Parts());
    parser.setPartHeadersMaxLength(MAX_HEADER_BYTES);
    parser.setMaxParts(MAX_PARTS);
  }

  static boolean isForm(String contentType) {
    return contentType.strip().toLowerCase(Locale.ROOT).startsWith("multipart/form-data");
  }

  /** Reads as far as the file, and returns what its sender calls it. */
  String name() throws IOException {
    fill();
    if (name == null) {
      throw CubbyException.invalid(
          "The form holds no file.", "Choose a file first. With curl, write -F file=@FILE.");
    }
    return name;
  }

  @Override
  protected boolean produce() throws IOException {
    byte[] piece = body.readNBytes(PIECE_BYTES); // A new one, since the parser may keep it.
    boolean last = piece.length < PIECE_BYTES;
    otherBytes += piece.length;
    parser.parse(Content.Chunk.from(ByteBuffer.wrap(piece), last));
    if (refusal != null) {
      throw refusal;
    }
    if (otherBytes > MAX_OTHER_BYTES || (last && !complete)) {
      throw malformed();
    }
    return !last;
  }

  private static CubbyException malformed() {
    return CubbyException.invalid(
        "The form is malformed or incomplete, or holds much besides its file.",
        "Send it again with only the file, as curl -F file=@FILE does.");
  }

  /** The parser swallows what a listener throws, so a refusal is left for {@link #produce}. */
  private final class Parts extends MultiPart.AbstractPartsListener {
    private boolean inFile;

    @Override
    public void onPartHeaders() {
      inFile = getFileName() != null && !getFileName().isEmpty();
      if (inFile && name != null) {
        refusal =
            CubbyException.invalid(
                "The form holds several files, and a link takes one.",
                "Put them into one zip or tar.gz archive.");
      } else if (inFile) {
        name = getFileName();
      }
    }

    @Override
    public void onPartContent(Content.Chunk chunk) {
      if (inFile) {
        byte[] bytes = new byte[chunk.remaining()];
        chunk.getByteBuffer().slice().get(bytes);
        pieces().writeBytes(bytes);
        otherBytes -= bytes.length;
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
      refusal = malformed();
    }
  }
}
