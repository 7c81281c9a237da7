package dev.cubby.sdk;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls on one sandbox. */
public final class SandboxClient {
  private final Transport transport;
  private final Route route;

  SandboxClient(Transport transport, Route route) {
    this.transport = transport;
    this.route = route;
  }

  /** Looks at the sandbox, which neither wakes it nor counts as activity. */
  public Sandbox status() {
    return transport.get(route, Sandbox.class);
  }

  public Sandbox renew(RenewRequest request) {
    return transport.post(route.slash("renew"), request, Sandbox.class);
  }

  /** Ends the sandbox and deletes its disk. Safe to repeat by id. */
  public StopResult stop() {
    return transport.delete(route, StopResult.class);
  }

  /** Says what {@link #stop} would destroy. */
  public StopResult stopDryRun() {
    return transport.delete(route.with("dryRun", true), StopResult.class);
  }

  public StepPage steps(@Nullable String cursor) {
    return transport.get(route.slash("steps").with("cursor", cursor), StepPage.class);
  }

  /** Runs a shell line with the default timeout and wait. */
  public ExecResult exec(String cmd) {
    return exec(ExecRequest.shell(cmd).build());
  }

  /** Returns once the command ends or the wait is over. Any exit code is a normal result. */
  public ExecResult exec(ExecRequest request) {
    return transport.post(route.slash("processes"), request, request.waitSec(), ExecResult.class);
  }

  /** Starts a command with its input and output connected to the caller, byte for byte. */
  public Attachment attach(ExecRequest request) {
    return Attachment.open(this, transport, route.slash("attach"), request);
  }

  /** Every command that still has live processes, and the latest finished ones; newest first. */
  public List<ProcessInfo> processes() {
    return transport.get(route.slash("processes"), ProcessList.class).processes();
  }

  /** Addresses one command. Makes no call. */
  public ProcessClient process(String execId) {
    return new ProcessClient(transport, route.slash("processes").id("process", execId));
  }

  /** The sandbox's files, as its default user sees them. */
  public FileClient files() {
    return new FileClient(transport, route, null);
  }
}
