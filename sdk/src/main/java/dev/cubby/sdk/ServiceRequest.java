package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Declares a service, or changes one. What a change leaves out stays as it is. */
public record ServiceRequest(
    @Doc(
            "The name that resolves inside the sandbox, such as api or db: letters, digits and - _"
                + " ., at most 63.")
        String name,
    @Doc(
            "The TCP port at which name is reached inside the sandbox. A new service needs one,"
                + " unless targetPort, fromPort, version or externalUrl implies it.")
        @Nullable Integer port,
    @Doc(
            "The port on which the server in this sandbox listens, on 127.0.0.1, ::1 or 0.0.0.0."
                + " Default: port.")
        @Nullable Integer targetPort,
    @Doc("Give it a preview URL, which anyone who has it can open. Default: false.")
        @Nullable Boolean web,
    @Doc(
            "A command line that runs the server, with PORT set to targetPort. Cubby starts it,"
                + " retries it until it works, and starts it again after a crash, rewind, fork or"
                + " wake.")
        @Nullable String cmd,
    @Doc("The directory of cmd; relative to the default, /workspace or the image's own.")
        @Nullable String cwd,
    @Doc("Variables for cmd.") @Nullable Map<String, String> env,
    @Doc("The account that runs cmd. Default: the image's.") @Nullable String user,
    @Doc("Services of this sandbox that must accept connections before cmd starts.")
        @Nullable List<String> dependsOn,
    @Doc("Make it a link to another sandbox of this project, by id or name.")
        @Nullable String fromBox,
    @Doc("The port in fromBox. Default: that of its service of the same name, else port.")
        @Nullable Integer fromPort,
    @Doc(
            "Run a published version in a sandbox of its own, and link to that: a label of this"
                + " service, or service@label.")
        @Nullable String version,
    @Doc(
            "Lead it to a server elsewhere. With http:// or https://, plain HTTP sent to name:port"
                + " is passed on; with tcp://host:port, raw bytes are.")
        @Nullable String externalUrl,
    @Doc(
            "Add to its previewed pages the script that reports their errors and runs scenes."
                + " Default: true.")
        @Nullable Boolean inject,
    @Doc(
            "Show the app its preview's real host name. Default: false, so that away from"
                + " *.localhost it sees localhost, which dev servers insist on.")
        @Nullable Boolean keepHost) {

  public static Builder named(String name) {
    return new Builder(name);
  }

  /** This request, for the service of another name. */
  public ServiceRequest withName(String other) {
    return new ServiceRequest(
        other,
        port,
        targetPort,
        web,
        cmd,
        cwd,
        env,
        user,
        dependsOn,
        fromBox,
        fromPort,
        version,
        externalUrl,
        inject,
        keepHost);
  }

  /** Sets the fields of {@link ServiceRequest} by name. */
  public static final class Builder {
    private final String name;
    private @Nullable Integer port;
    private @Nullable Integer targetPort;
    private @Nullable Boolean web;
    private @Nullable String cmd;
    private @Nullable String cwd;
    private @Nullable Map<String, String> env;
    private @Nullable String user;
    private @Nullable List<String> dependsOn;
    private @Nullable String fromBox;
    private @Nullable Integer fromPort;
    private @Nullable String version;
    private @Nullable String externalUrl;
    private @Nullable Boolean inject;
    private @Nullable Boolean keepHost;

    private Builder(String name) {
      this.name = name;
    }

    public Builder port(@Nullable Integer port) {
      this.port = port;
      return this;
    }

    public Builder targetPort(@Nullable Integer targetPort) {
      this.targetPort = targetPort;
      return this;
    }

    public Builder web(@Nullable Boolean web) {
      this.web = web;
      return this;
    }

    public Builder cmd(@Nullable String cmd) {
      this.cmd = cmd;
      return this;
    }

    public Builder cwd(@Nullable String cwd) {
      this.cwd = cwd;
      return this;
    }

    public Builder env(@Nullable Map<String, String> env) {
      this.env = env;
      return this;
    }

    public Builder user(@Nullable String user) {
      this.user = user;
      return this;
    }

    public Builder dependsOn(@Nullable List<String> dependsOn) {
      this.dependsOn = dependsOn;
      return this;
    }

    public Builder fromBox(@Nullable String fromBox) {
      this.fromBox = fromBox;
      return this;
    }

    public Builder fromPort(@Nullable Integer fromPort) {
      this.fromPort = fromPort;
      return this;
    }

    public Builder version(@Nullable String version) {
      this.version = version;
      return this;
    }

    public Builder externalUrl(@Nullable String externalUrl) {
      this.externalUrl = externalUrl;
      return this;
    }

    public Builder inject(@Nullable Boolean inject) {
      this.inject = inject;
      return this;
    }

    public Builder keepHost(@Nullable Boolean keepHost) {
      this.keepHost = keepHost;
      return this;
    }

    public ServiceRequest build() {
      return new ServiceRequest(
          name,
          port,
          targetPort,
          web,
          cmd,
          cwd,
          env,
          user,
          dependsOn,
          fromBox,
          fromPort,
          version,
          externalUrl,
          inject,
          keepHost);
    }
  }
}
