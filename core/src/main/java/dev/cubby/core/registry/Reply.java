package dev.cubby.core.registry;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;

/** An HTTP response. Closing it, or its body, drops what is unread. */
record Reply(URI from, HttpUriRequestBase request, ClassicHttpResponse response)
    implements Closeable {
  int status() {
    return response.getCode();
  }

  List<String> headers(String name) {
    return Stream.of(response.getHeaders(name)).map(Header::getValue).toList();
  }

  /** Its failures are thrown as what the caller should hear. */
  InputStream body() throws IOException {
    return new ProxyInputStream(
        response.getEntity() == null
            ? InputStream.nullInputStream()
            : response.getEntity().getContent()) {
      @Override
      protected void handleIOException(IOException e) {
        throw Courier.unreachable(from, e);
      }

      @Override
      public void close() {
        Reply.this.close();
      }
    };
  }

  /** The library's own closing would read the rest, however long that is. */
  @Override
  public void close() {
    request.cancel();
  }
}
