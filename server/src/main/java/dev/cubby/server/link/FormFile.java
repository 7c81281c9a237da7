package dev.cubby.server.link;

import dev.cubby.core.call.PieceStream;
import dev.cubby.sdk.CubbyException;
import dev.cubby.server.http.FormParts;
import java.io.IOException;
import java.io.InputStream;

/** The one file of a form. It ends only once the whole form has arrived and is sound. */
final class FormFile extends PieceStream {
  private static final int PIECE_BYTES = 64 << 10;
  private static final int MAX_PARTS = 16;

  private final FormParts form;
  private final FormParts.File file;

  /** Reads as far as the file. */
  FormFile(String contentType, InputStream body) throws IOException {
    form = new FormParts(contentType, body, MAX_PARTS);
    file =
        form.next()
            .orElseThrow(() ->
                CubbyException.invalid(
                    "The form holds no file.",
                    "Choose a file first. With curl, write -F file=@FILE."));
  }

  /** What its sender calls it. */
  String name() {
    return file.name();
  }

  @Override
  protected boolean produce() throws IOException {
    byte[] piece = file.readNBytes(PIECE_BYTES);
    pieces().writeBytes(piece);
    if (piece.length < PIECE_BYTES && form.next().isPresent()) {
      throw CubbyException.invalid(
          "The form holds several files, and a link takes one.",
          "Put them into one zip or tar.gz archive.");
    }
    return piece.length == PIECE_BYTES;
  }
}
