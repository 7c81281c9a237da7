package dev.cubby.core.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.ChunkedInputStream;
import org.apache.hc.core5.http.impl.io.ContentLengthInputStream;
import org.apache.hc.core5.http.impl.io.IdentityInputStream;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.util.CharArrayBuffer;

/**
 * The far end of an HTTP/1.1 connection, which may be hostile. One thread may read while another
 * writes. Nothing here has a deadline: closing it ends any wait.
 */
public final class Peer implements Closeable {
  public static final long CHUNKED = -1;
  public static final long UNTIL_CLOSED = -2;
  public static final int MAX_HEAD_BYTES = 64 << 10;

  private static final int MAX_LINE_BYTES = 16 << 10;
  private static final int MAX_FIELDS = 200;
  private static final int BUFFER_BYTES = 16 << 10;
  private static final Http1Config TRAILERS =
      Http1Config.custom().setMaxLineLength(1024).setMaxHeaderCount(8).build();
  private static final Pattern STATUS_LINE =
      Pattern.compile("HTTP/1\\.([01]) ([1-9]\\d\\d)(?: .*)?", Pattern.DOTALL);
  private static final Pattern REQUEST_LINE =
      Pattern.compile("([A-Z-]{1,20}) (\\S+) HTTP/1\\.[01]");

  private final InputStream in;
  private final OutputStream out;
  private final Closeable connection;
  private final SessionInputBufferImpl buffer =
      new SessionInputBufferImpl(BUFFER_BYTES, MAX_LINE_BYTES);
  private final CharArrayBuffer line = new CharArrayBuffer(128);

  public Peer(SocketChannel channel) {
    this(Channels.newInputStream(channel), Channels.newOutputStream(channel), channel);
  }

  public Peer(Socket socket) throws IOException {
    this(socket.getInputStream(), socket.getOutputStream(), socket);
  }

  private Peer(InputStream in, OutputStream out, Closeable connection) {
    this.in = in;
    this.out = out;
    this.connection = connection;
  }

  /** Throws {@link EOFException} if the connection ends first. */
  public RequestHead readRequest() throws IOException {
    Matcher first = REQUEST_LINE.matcher(readLine());
    if (!first.matches()) {
      throw new ProtocolException("Not an HTTP request");
    }
    return new RequestHead(first.group(1), first.group(2), readFields());
  }

  /** Passes over interim responses, such as early hints. */
  public ResponseHead readResponse() throws IOException {
    for (int interim = 0; interim < MAX_FIELDS; interim++) {
      Matcher first = STATUS_LINE.matcher(readLine());
      if (!first.matches()) {
        throw new ProtocolException("Not an HTTP response");
      }
      int status = Integer.parseInt(first.group(2));
      Fields fields = readFields();
      if (status >= 200 || status == 101) {
        return new ResponseHead(
            status,
            fields,
            first.group(1).equals("1") && !fields.lowerCase("Connection").contains("close"));
      }
    }
    throw new ProtocolException("Too many interim responses");
  }

  /** The body after a head, as {@link Fields#framing} describes it. Do not close it. */
  public InputStream body(long framing) {
    if (framing == CHUNKED) {
      return new ChunkedInputStream(buffer, in, TRAILERS);
    }
    return framing == UNTIL_CLOSED
        ? new IdentityInputStream(buffer, in)
        : new ContentLengthInputStream(buffer, in, framing);
  }

  /** Whether more has come than was read, as from a server that overran its stated length. */
  public boolean hasUnread() {
    return buffer.hasBufferedData();
  }

  public void write(RequestHead head) throws IOException {
    StringBuilder text = new StringBuilder(512);
    text.append(head.method()).append(' ').append(head.target()).append(" HTTP/1.1\r\n");
    for (Fields.Field field : head.fields()) {
      text.append(field.name()).append(": ").append(field.value()).append("\r\n");
    }
    out.write(text.append("\r\n").toString().getBytes(ISO_8859_1));
  }

  /** Passes on each piece as it comes. */
  public void writeBody(InputStream body, boolean chunked) throws IOException {
    byte[] piece = new byte[BUFFER_BYTES];
    for (int count; (count = body.read(piece)) >= 0; ) {
      if (!chunked) {
        out.write(piece, 0, count);
      } else if (count > 0) {
        byte[] size = (Integer.toHexString(count) + "\r\n").getBytes(ISO_8859_1);
        out.write(
            ByteBuffer.allocate(size.length + count + 2)
                .put(size)
                .put(piece, 0, count)
                .put((byte) '\r')
                .put((byte) '\n')
                .array());
      }
    }
    if (chunked) {
      out.write("0\r\n\r\n".getBytes(ISO_8859_1));
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (IOException _) {
      // It is of no more use either way.
    }
  }

  private Fields readFields() throws IOException {
    Fields fields = new Fields();
    int bytes = 0;
    int count = 0;
    for (String field = readLine(); !field.isEmpty(); field = readLine()) {
      int colon = field.indexOf(':');
      bytes += field.length();
      if (colon < 1 || bytes > MAX_HEAD_BYTES || ++count > MAX_FIELDS) {
        throw new ProtocolException("The headers are malformed or too large");
      }
      fields.add(field.substring(0, colon).trim(), field.substring(colon + 1).trim());
    }
    return fields;
  }

  private String readLine() throws IOException {
    line.clear();
    if (buffer.readLine(line, in) < 0) {
      throw new EOFException();
    }
    return line.toString();
  }
}
