package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Asks the project's agent for one turn. */
public record PromptRequest(
    @Doc("What to tell the agent: up to 100,000 bytes of text, which no shell reads.")
        String prompt,
    @Doc(
            "Kill the agent after this many seconds, above 0 (default 300). The wait for its"
                + " sandbox and its turn is not counted.")
        @Nullable Double timeoutSec,
    @Doc(
            "Seconds to wait (default 45). After that the call returns stillRunning and the agent"
                + " goes on.")
        @Nullable Double waitSec,
    @Doc(
            "Any text of up to 200 characters that is new for each prompt. For 7 days, a repeat"
                + " with the same key returns the same turn; other input is a conflict.")
        @Nullable String key) {

  public static PromptRequest of(String prompt) {
    return new PromptRequest(prompt, null, null, null);
  }

  public PromptRequest withTimeout(@Nullable Duration timeout) {
    return new PromptRequest(
        prompt, timeout == null ? null : Durations.seconds(timeout), waitSec, key);
  }

  public PromptRequest withWait(Duration wait) {
    return new PromptRequest(prompt, timeoutSec, Durations.seconds(wait), key);
  }

  public PromptRequest withKey(@Nullable String chosen) {
    return new PromptRequest(prompt, timeoutSec, waitSec, chosen);
  }
}
