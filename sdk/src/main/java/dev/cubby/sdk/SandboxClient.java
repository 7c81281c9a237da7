package dev.cubby.sdk;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The calls on one sandbox. */
public sealed class SandboxClient permits OwnedSandbox {
  static final Route SANDBOXES = Route.of("/v1/sandboxes");
  private static final Pattern ID = Pattern.compile("sbx_[0-9a-z]{20}");
  private final Transport transport;
  private final Route route;

  /** By the time of a repeated call, a name may be another sandbox's. */
  private final boolean byId;

  SandboxClient(Transport transport, String idOrName) {
    this.transport = transport;
    this.route = SANDBOXES.id("sandbox", idOrName);
    this.byId = ID.matcher(idOrName.strip()).matches();
  }

  /** Looks at the sandbox, which neither wakes it nor counts as activity. */
  public Sandbox status() {
    return transport.get(route, Sandbox.class);
  }

  /** Hands the work to a person. A repeat gives the same pending review. */
  public Review review(ReviewRequest request) {
    return transport.post(route.slash("reviews"), request, request.waitSec(), Review.class);
  }

  /** Asks a person to use the screen. A repeat goes on waiting for them. */
  public Takeover takeover(TakeoverRequest request) {
    return transport.post(route.slash("takeovers"), request, request.waitSec(), Takeover.class);
  }

  /** What one step changed, for as long as the checkpoints around it are kept. */
  public Diff stepDiff(String stepId) {
    return transport.get(route.slash("steps").id("step", stepId).slash("diff"), Diff.class);
  }

  public Sandbox renew(RenewRequest request) {
    return transport.post(route.slash("renew"), request, Sandbox.class);
  }

  /** Takes the sandbox's CPU away and keeps its memory. One that already rests stays as it is. */
  public Sandbox freeze() {
    return transport.post(route.slash("freeze"), Map.of(), Sandbox.class);
  }

  /** Ends the sandbox's processes and keeps its files. Safe to repeat. */
  public Sandbox park() {
    return transport.post(route.slash("park"), Map.of(), Sandbox.class);
  }

  /** Wakes a frozen or parked sandbox, as any call that acts in it would. */
  public Sandbox wake() {
    return transport.post(route.slash("wake"), Map.of(), Sandbox.class);
  }

  /** Ends the sandbox and deletes its disk, unless that is a workspace. Safe to repeat by id. */
  public StopResult stop() {

    return byId
        ? transport.deleteAgainIfLost(route, StopResult.class)
        : transport.delete(route, StopResult.class);
  }

  /** Says what {@link #stop} would destroy. */
  public StopResult stopDryRun() {
    return transport.delete(route.with("dryRun", true), StopResult.class);
  }

  public StepPage steps(@Nullable String cursor) {
    return transport.get(route.slash("steps").with("cursor", cursor), StepPage.class);
  }

  /** One page of the sandbox's checkpoints, newest first. */
  public CheckpointPage checkpoints(@Nullable String cursor) {
    return transport.get(route.slash("checkpoints").with("cursor", cursor), CheckpointPage.class);
  }

  /** Saves the disk as a checkpoint, which ends with the sandbox. */
  public SaveResult save() {
    return save(new SaveRequest(null, null, null));
  }

  /** Saves the disk as a named snapshot, which outlives the sandbox. */
  public SaveResult save(String name) {
    return save(new SaveRequest(name, null, null));
  }

  public SaveResult save(SaveRequest request) {
    return transport.post(route.slash("checkpoints"), request, request.waitSec(), SaveResult.class);
  }

  /**
   * What has changed on the disk since a checkpoint.
   *
   * @param checkpoint its id, a snapshot's name or a step's id; null for the sandbox's start
   */
  public Diff diff(@Nullable String checkpoint) {
    return transport.get(route.slash("diff").with("checkpoint", checkpoint), Diff.class);
  }

  /**
   * Puts the disk back and ends all processes. Rewinding to the result's {@code undo} undoes this.
   *
   * @param checkpoint its id, a snapshot's name, or a step's id for the disk just after that step
   */
  public RewindResult rewind(String checkpoint) {
    return rewind(new RewindRequest(checkpoint, null, null));
  }

  public RewindResult rewind(RewindRequest request) {
    return transport.post(route.slash("rewind"), request, request.waitSec(), RewindResult.class);
  }

  /** Says what {@link #rewind(String)} would end and undo. */
  public RewindResult rewindDryRun(String checkpoint) {
    return rewind(new RewindRequest(checkpoint, true, null));
  }

  /** Starts sandboxes with this one's files as they are now, while it runs on. */
  public ForkResult fork(int count) {
    return fork(new ForkRequest(null, count, null, null));
  }

  /** Returns once they are ready or the request's wait is over: look at their statuses. */
  public ForkResult fork(ForkRequest request) {
    return transport.post(route.slash("fork"), request, request.waitSec(), ForkResult.class);
  }

  /** Runs a shell line with the default timeout and wait. */
  public ExecResult exec(String cmd) {
    return exec(ExecRequest.shell(cmd).build());
  }

  /** Returns once the command ends or the wait is over. Any exit code is a normal result. */
  public ExecResult exec(ExecRequest request) {
    return transport.post(route.slash("processes"), request, request.waitSec(), ExecResult.class);
  }

  /** As {@link #exec(ExecRequest)}, unless the project has that build in its cache. */
  public ExecResult build(BuildRequest request) {
    return transport.post(route.slash("builds"), request, request.waitSec(), ExecResult.class);
  }

  /** Starts a command with its input and output connected to the caller, byte for byte. */
  public Attachment attach(ExecRequest request) {
    return Attachment.open(this, transport, route.slash("attach"), request);
  }

  /** Every command that still has live processes, and the latest finished ones; newest first. */
  public ProcessList processes() {
    return transport.get(route.slash("processes"), ProcessList.class);
  }

  /** Addresses one command. Makes no call. */
  public ProcessClient process(String execId) {
    return new ProcessClient(transport, route.slash("processes").id("process", execId));
  }

  /** Runs an ES module as an execution, and returns once it has ended. */
  public Execution run(String code) {
    return run(ExecuteRequest.module(code).build());
  }

  /** As {@link #execute}, and returns once it has ended. Any state is a normal result. */
  public Execution run(ExecuteRequest request) {
    Execution begun = execute(request);
    return begun.hasEnded() ? begun : execution(begun.id()).await();
  }

  /** Submits an execution. One with no key gets a random key, so that it can be retried. */
  public Execution execute(ExecuteRequest request) {
    ExecuteRequest keyed =
        Transport.isKey(request.key()) ? request : request.withKey(Transport.randomKey());
    Route executions = route.slash("executions");
    return byId
        ? transport.postAgainIfLost(executions, keyed, request.waitSec(), Execution.class)
        : transport.post(executions, keyed, request.waitSec(), Execution.class);
  }

  /** One page of the sandbox's executions, newest first and without their output. */
  public ExecutionPage executions(@Nullable String cursor) {
    return transport.get(route.slash("executions").with("cursor", cursor), ExecutionPage.class);
  }

  /** Addresses one execution. Makes no call. */
  public ExecutionClient execution(String id) {
    return new ExecutionClient(transport, route.slash("executions").id("submitted execution", id));
  }

  /** Addresses the sandbox's screen and browser. Makes no call. */
  public ScreenClient screen() {
    return new ScreenClient(transport, route);
  }

  /** Addresses the sandbox's code interpreter. Makes no call. */
  public CodeClient code() {
    return new CodeClient(transport, route);
  }

  /** Addresses the sandbox's services. Makes no call. */
  public ServiceClient services() {
    return new ServiceClient(transport, route.slash("services"));
  }

  public ServiceVersion publish(PublishRequest request) {
    return transport.post(route.slash("versions"), request, ServiceVersion.class);
  }

  /** Runs JavaScript in the preview page that a person opened last. */
  public SceneResult scene(String js) {
    return scene(new SceneRequest(js, null));
  }

  public SceneResult scene(SceneRequest request) {
    return transport.post(route.slash("scene"), request, request.waitSec(), SceneResult.class);
  }

  /** Leases a device to this sandbox, and connects its adb. */
  public DeviceList attachDevice(LeaseRequest request) {
    return transport.post(route.slash("devices/attach"), request, DeviceList.class);
  }

  /** Safe to repeat. */
  public DeviceList releaseDevice(LeaseRequest request) {
    return transport.post(route.slash("devices/release"), request, DeviceList.class);
  }

  /** Addresses the sandbox's exposed ports. Makes no call. */
  public PortClient ports() {
    return new PortClient(transport, route.slash("ports"));
  }

  /** The sandbox's files, as its default user sees them. */
  public FileClient files() {
    return new FileClient(transport, route, null);
  }

  /** The project's secrets, saying which of them this sandbox has. */
  public List<Secret> secrets() {
    return transport.get(route.slash("secrets"), SecretList.class).secrets();
  }

  /** Gives secrets to its later commands, as environment variables. */
  public List<Secret> inject(List<String> names) {
    return transport
        .post(route.slash("secrets"), new InjectRequest(names), SecretList.class)
        .secrets();
  }

  public Egress egress() {
    return transport.get(route.slash("egress"), Egress.class);
  }

  /** Replaces its own rules, also for open connections. Its project's go on holding. */
  public Egress setEgress(EgressRules rules) {
    return transport.post(route.slash("egress"), rules, Egress.class);
  }
}
