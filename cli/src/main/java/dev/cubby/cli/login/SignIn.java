package dev.cubby.cli.login;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;

/** One sign-in through the browser, from its page to its stored tokens. */
public final class SignIn implements AutoCloseable {
  private final Authorizer authorizer;
  private final Callback callback = new Callback();
  private final Authorizer.Begun begun;

  public SignIn(String url, Scope scope) throws IOException {
    authorizer = new Authorizer(url);
    try {
      begun = authorizer.begin(callback.uri(), scope);
    } catch (CubbyException e) {
      callback.close();
      throw e;
    }
    callback.listen(begun);
  }

  public URI page() {
    return begun.page();
  }

  /** {@code complain} hears of a line on standard input that is no answer. */
  public void acceptPasted(Runnable complain) {
    callback.acceptPasted(begun, complain);
  }

  public void browse() {
    String system = System.getProperty("os.name");
    List<String> opener =
        system.startsWith("Windows")
            ? List.of("rundll32", "url.dll,FileProtocolHandler")
            : List.of(system.startsWith("Mac") ? "open" : "xdg-open");
    try {
      new ProcessBuilder(Stream.concat(opener.stream(), Stream.of(page().toString())).toList())
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start();
    } catch (IOException _) {
      // The person is shown the address too.
    }
  }

  public Login await() {
    return authorizer.finish(begun, callback.await());
  }

  @Override
  public void close() {
    callback.close();
  }
}
