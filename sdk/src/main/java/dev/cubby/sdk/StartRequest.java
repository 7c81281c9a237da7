package dev.cubby.sdk;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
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
    @Doc("Memory in MiB, in place of the size's. From 32 up to that of size 4.")
        @Nullable Long memoryMiB,
    @Doc(
            "An image's name, or a public OCI reference such as python:3.13, which is pulled once."
                + " Cubby's own are slim (Debian 13 with bash, git, curl, sudo, Python, Node and a"
                + " C toolchain) and default, which adds a screen, Chromium, Playwright and"
                + " ffmpeg.")
        @Nullable String image,
    @Doc(
            "Languages to add to the image: java, go, rust, node (a current one), docker, or the"
                + " owner's own. The first use of each takes minutes; later ones are instant.")
        @Nullable List<String> toolchains,
    @Doc("Start with the files of this snapshot (a name or id), in place of image and toolchains.")
        @Nullable String snapshot,
    @Doc(
            "A workspace's name or id: its files outlive the sandbox, and the next one started in"
                + " it has them. A new name makes one. It has one sandbox at a time.")
        @Nullable String workspace,
    @Doc(
            "Take a checkpoint after each step that changes the disk, so that it can be undone."
                + " Default: true over MCP, false over REST.")
        @Nullable Boolean checkpoints,
    @Doc("Environment variables for every command. They are stored as plain text.")
        @Nullable Map<String, String> env,
    @Doc(
            "Named ports: servers to run and preview, links to other sandboxes, and more. They can"
                + " also be added later.")
        @Nullable List<ServiceRequest> services,
    @Doc(
            "One of the owner's environments, which gives variables, secrets and access to private"
                + " endpoints.")
        @Nullable String environment,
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
        @Nullable Double waitSec,
    @Doc("In place of idleTimeoutMin, in seconds.") @Nullable Long idleSeconds,
    @Doc(
            "Any text of up to 200 characters that is new for each sandbox. For 7 days, a repeat"
                + " with the same key returns the same sandbox, in any state; other input is a"
                + " conflict.")
        @Nullable String key,
    @Doc(
            "browser gives a started Chromium, the owner's limits for such sandboxes, relative"
                + " paths only, and both of the next two flags. Default: standard.")
        @Nullable Profile profile,
    @Doc(
            "Take one execution, command, transfer or CDP connection at a time, and refuse others"
                + " as busy.")
        @Nullable Boolean exclusive,
    @Doc("End the sandbox when an execution times out or is cancelled.")
        @Nullable Boolean terminateOnAbort,
    @Doc("Names of the owner's secrets, which commands get as environment variables.")
        @Nullable List<String> secrets,
    @Doc("Narrow where it may connect. It never gets more than its project's rules allow.")
        @Nullable EgressRules egress,
    @Doc(
            "A kernel of its own is slower, and for untrusted code; Docker needs microvm. Default:"
                + " the project's minimum.")
        @Nullable Isolation isolation) {

  public static Builder builder() {
    return new Builder();
  }

  /** A builder that begins with this request's fields. */
  public Builder toBuilder() {
    Builder builder =
        builder()
            .goal(goal)
            .name(name)
            .size(size)
            .memoryMiB(memoryMiB)
            .image(image)
            .toolchains(requireNonNullElse(toolchains, List.of()))
            .snapshot(snapshot)
            .workspace(workspace)
            .checkpoints(checkpoints)
            .env(requireNonNullElse(env, Map.of()))
            .environment(environment)
            .key(key)
            .secrets(requireNonNullElse(secrets, List.of()))
            .egress(egress)
            .isolation(isolation)
            .profile(profile)
            .exclusive(exclusive)
            .terminateOnAbort(terminateOnAbort);
    builder.services.addAll(requireNonNullElse(services, List.of()));
    builder.idleTimeoutMin = idleTimeoutMin;
    builder.idleSeconds = idleSeconds;
    builder.ttlSeconds = ttlSeconds;
    builder.waitSec = waitSec;
    return builder;
  }

  /** Sets the fields of {@link StartRequest} by name. */
  public static final class Builder {
    private @Nullable String goal;
    private @Nullable String name;
    private @Nullable Double size;
    private @Nullable String image;
    private @Nullable Long memoryMiB;
    private @Nullable String snapshot;
    private @Nullable String workspace;
    private @Nullable Boolean checkpoints;
    private List<String> toolchains = List.of();
    private final Map<String, String> env = new LinkedHashMap<>();
    private final List<ServiceRequest> services = new ArrayList<>();
    private @Nullable String environment;
    private @Nullable Double idleTimeoutMin;
    private @Nullable Long ttlSeconds;
    private @Nullable Double waitSec;

    private @Nullable Long idleSeconds;
    private @Nullable String key;
    private @Nullable Profile profile;
    private @Nullable Boolean exclusive;
    private @Nullable Boolean terminateOnAbort;

    private List<String> secrets = List.of();
    private @Nullable EgressRules egress;
    private @Nullable Isolation isolation;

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

    public Builder memoryMiB(@Nullable Long memoryMiB) {
      this.memoryMiB = memoryMiB;
      return this;
    }

    public Builder snapshot(@Nullable String snapshot) {
      this.snapshot = snapshot;
      return this;
    }

    public Builder workspace(@Nullable String workspace) {
      this.workspace = workspace;
      return this;
    }

    public Builder checkpoints(@Nullable Boolean checkpoints) {
      this.checkpoints = checkpoints;
      return this;
    }

    public Builder toolchains(List<String> toolchains) {
      this.toolchains = List.copyOf(toolchains);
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

    public Builder service(ServiceRequest service) {
      services.add(service);
      return this;
    }

    public Builder environment(@Nullable String environment) {
      this.environment = environment;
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

    public Builder key(@Nullable String key) {
      this.key = key;
      return this;
    }

    public Builder profile(@Nullable Profile profile) {
      this.profile = profile;
      return this;
    }

    public Builder exclusive(@Nullable Boolean exclusive) {
      this.exclusive = exclusive;
      return this;
    }

    public Builder terminateOnAbort(@Nullable Boolean terminateOnAbort) {
      this.terminateOnAbort = terminateOnAbort;
      return this;
    }

    public Builder secrets(List<String> names) {
      this.secrets = List.copyOf(names);
      return this;
    }

    public Builder egress(@Nullable EgressRules egress) {
      this.egress = egress;
      return this;
    }

    public Builder isolation(@Nullable Isolation isolation) {
      this.isolation = isolation;
      return this;
    }

    public StartRequest build() {
      return new StartRequest(
          goal,
          name,
          size,
          memoryMiB,
          image,
          toolchains.isEmpty() ? null : toolchains,
          snapshot,
          workspace,
          checkpoints,
          env.isEmpty() ? null : Map.copyOf(env),
          services.isEmpty() ? null : List.copyOf(services),
          environment,
          idleTimeoutMin,
          ttlSeconds,
          waitSec,
          idleSeconds,
          key,
          profile,
          exclusive,
          terminateOnAbort,
          secrets.isEmpty() ? null : secrets,
          egress,
          isolation);
    }
  }
}
