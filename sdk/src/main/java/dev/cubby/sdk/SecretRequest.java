package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets one secret, or several from the text of a {@code .env} file. */
public record SecretRequest(
    @Doc("A variable's name, such as GITHUB_TOKEN.") @Nullable String name,
    @Doc(value = "Up to 32 KiB.", verbatim = true) @Nullable String value,
    @Doc(
            value = "NAME=value lines, in place of name and value. All are set, or none.",
            verbatim = true)
        @Nullable String dotenv,
    @Doc(
            "Bind it to these HTTPS hosts, such as api.github.com, *.example.com or"
                + " example.com:8443. Left out, a secret keeps those that it has; empty unbinds"
                + " it.")
        @Nullable List<String> hosts) {

  public static SecretRequest of(String name, String value) {
    return new SecretRequest(name, value, null, null);
  }

  public static SecretRequest ofDotenv(String text) {
    return new SecretRequest(null, null, text, null);
  }

  public SecretRequest boundTo(List<String> hosts) {
    return new SecretRequest(name, value, dotenv, List.copyOf(hosts));
  }

  @Override
  public String toString() {
    return "SecretRequest[name=" + name + ", hosts=" + hosts + "]";
  }
}
