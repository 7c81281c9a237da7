package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks for an execution. Give either {@code code} or {@code command}. */
public record ExecuteRequest(
    @Doc(
            "Any text of up to 200 characters that is new for each job in this sandbox. For 7 days,"
                + " a repeat with the same key returns the same execution; other input is a"
                + " conflict.")
        @Nullable String key,
    @Doc(
            "An ES module of up to 1 MiB, which Node runs in /workspace. import { page, context,"
                + " browser } from \"cubby\" gives the started browser, whose tabs and cookies"
                + " last. import { chromium } from \"playwright\" can launch another.")
        @Nullable String code,
    @Doc("In place of code: a program and its arguments, which no shell interprets.")
        @Nullable List<String> command,
    @Doc(
            "Milliseconds that it may run, above 0 (default 600,000). The wait in the queue is not"
                + " counted.")
        @Nullable Long timeoutMs,
    @Doc("Seconds to wait for it to end (default 0).") @Nullable Double waitSec) {

  /** Begins a request for the source of an ES module. */
  public static Builder module(String code) {
    return new Builder(code, null);
  }

  /** Begins a request for a program and its arguments. */
  public static Builder program(String... argv) {
    return new Builder(null, List.of(argv));
  }

  ExecuteRequest withKey(String chosen) {
    return new ExecuteRequest(chosen, code, command, timeoutMs, waitSec);
  }

  /** Sets the fields of {@link ExecuteRequest} by name. */
  public static final class Builder {
    private final @Nullable String code;
    private final @Nullable List<String> command;
    private @Nullable String key;
    private @Nullable Long timeoutMs;
    private @Nullable Double waitSec;

    private Builder(@Nullable String code, @Nullable List<String> command) {
      this.code = code;
      this.command = command;
    }

    public Builder key(@Nullable String key) {
      this.key = key;
      return this;
    }

    public Builder timeout(@Nullable Duration timeout) {
      this.timeoutMs = timeout == null ? null : timeout.toMillis();
      return this;
    }

    public Builder waitUpTo(@Nullable Duration wait) {
      this.waitSec = wait == null ? null : Durations.seconds(wait);
      return this;
    }

    public ExecuteRequest build() {
      return new ExecuteRequest(key, code, command, timeoutMs, waitSec);
    }
  }
}
