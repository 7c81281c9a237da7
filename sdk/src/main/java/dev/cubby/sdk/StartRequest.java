package dev.cubby.sdk;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks for a sandbox. Every field may be left out. */
public record StartRequest(
    @Doc(
            "What the sandbox is for, in one sentence in the person's language. At most 2,000"
                + " characters.")
        @Nullable String goal,
    @Doc(
            "A short name, at most 100 characters. Repeating an unfinished sandbox's name and goal"
                + " returns that sandbox; the same name with another goal is a conflict.")
        @Nullable String name,
    @Doc(
            "0.5, 1 (default), 2 or 4. Unless the owner changed it, 0.5 is 1 CPU and 1 GiB, and"
                + " each next size doubles that.")
        @Nullable Double size,
    @Doc(
            "The image's name. The default, slim, is Debian 13 with bash, git, curl, sudo, Python,"
                + " Node and a C toolchain.")
        @Nullable String image,
    @Doc("Environment variables for every command. They are stored as plain text.")
        @Nullable Map<String, String> env,
    @Doc(
            "End the sandbox and delete its files after this many minutes with no call that acts in"
                + " it or waits for a command. A background command alone does not keep it."
                + " Default: never.")
        @Nullable Double idleTimeoutMin,
    @Doc(
            "End the sandbox and delete its files this many seconds after it is admitted, even if"
                + " busy. Default: never.")
        @Nullable Long ttlSeconds,
    @Doc(
            "Seconds to wait for it to be ready (default 45). After that the call returns and the"
                + " start goes on.")
        @Nullable Double waitSec) {

  public static Builder builder() {
    return new Builder();
  }

  /** Sets the fields of {@link StartRequest} by name. */
  public static final class Builder {
    private @Nullable String goal;
    private @Nullable String name;
    private @Nullable Double size;
    private @Nullable String image;
    private final Map<String, String> env = new LinkedHashMap<>();
    private @Nullable Double idleTimeoutMin;
    private @Nullable Long ttlSeconds;
    private @Nullable Double waitSec;

    private Builder() {}

    public Builder goal(@Nullable String goal) {
      this.goal = goal;
      return this;
    }

    public Builder name(@Nullable String name) {
      this.name = name;
      return this;
    }

    public Builder size(@Nullable Double size) {
      this.size = size;
      return this;
    }

    public Builder image(@Nullable String image) {
      this.image = image;
      return this;
    }

    public Builder env(String name, String value) {
      env.put(name, value);
      return this;
    }

    public Builder env(Map<String, String> variables) {
      env.putAll(variables);
      return this;
    }

    public Builder idleTimeout(@Nullable Duration timeout) {
      this.idleTimeoutMin = timeout == null ? null : Durations.minutes(timeout);
      return this;
    }

    public Builder ttl(@Nullable Duration ttl) {
      this.ttlSeconds = ttl == null ? null : Durations.wholeSeconds(ttl);
      return this;
    }

    public Builder waitUpTo(@Nullable Duration wait) {
      this.waitSec = wait == null ? null : Durations.seconds(wait);
      return this;
    }

    public StartRequest build() {
      return new StartRequest(
          goal,
          name,
          size,
          image,
          env.isEmpty() ? null : Map.copyOf(env),
          idleTimeoutMin,
          ttlSeconds,
          waitSec);
    }
  }
}
