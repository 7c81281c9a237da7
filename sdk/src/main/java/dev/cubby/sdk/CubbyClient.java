package dev.cubby.sdk;

import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client for one Cubby server. It is safe to share between threads, and reports every failure as
 * a {@link CubbyException}. While the server cannot be reached it repeats only what cannot take
 * effect twice.
 *
 * <pre>{@code
 * try (CubbyClient cubby = CubbyClient.create(url, apiKey);
 *     OwnedSandbox sandbox = cubby.open(StartRequest.builder().build())) {
 *   System.out.print(sandbox.exec("uname -a").stdout());
 * }
 * }</pre>
 */
public final class CubbyClient implements AutoCloseable {
  private static final Route SANDBOXES = SandboxClient.SANDBOXES;
  private static final Duration RETRY_FOR = Duration.ofSeconds(15);
  private static final Route BUILD_CACHE = Route.of("/v1/build-cache");
  private static final Route KEYS = Route.of("/v1/keys");
  private static final Route GRANTS = Route.of("/v1/grants");

  private final Transport transport;

  private CubbyClient(Transport transport) {
    this.transport = transport;
  }

  /** Checks the form of both arguments, and connects only when a call needs it. */
  public static CubbyClient create(String url, String apiKey) {
    return create(url, apiKey, RETRY_FOR);
  }

  /** As {@link #create(String, String)}, which retries for 15 seconds. Zero retries nothing. */
  public static CubbyClient create(String url, String apiKey, Duration retryFor) {
    String key = Transport.checkedKey(apiKey);
    return create(url, () -> key, retryFor);
  }

  /** For a credential that changes, such as an OAuth token. It is asked for before each request. */
  public static CubbyClient create(String url, Supplier<String> token, Duration retryFor) {
    return new CubbyClient(new Transport(url, token, retryFor));
  }

  /**
   * A client whose calls belong to one conversation, which tells apart the agents that share a key.
   * It shares this one's connections, and closing either closes both; likewise the next.
   */
  public CubbyClient inConversation(String id) {
    return new CubbyClient(transport.inConversation(id));
  }

  public CubbyClient retryingFor(Duration time) {
    return new CubbyClient(transport.retryingFor(time));
  }

  /** Addresses the toolset at a path such as {@code /mcp}. Makes no call. */
  public McpClient mcp(String path) {
    return new McpClient(transport, Route.of(path));
  }

  public Health health() {
    return transport.health();
  }

  /**
   * Returns once the sandbox is ready or the request's wait is over: look at its status. A request
   * with no key gets a random key, so that it can be retried.
   */
  public Sandbox start(StartRequest request) {
    StartRequest keyed =
        Transport.isKey(request.key())
            ? request
            : request.toBuilder().key(Transport.randomKey()).build();
    return transport.postAgainIfLost(SANDBOXES, keyed, request.waitSec(), Sandbox.class);
  }

  /**
   * As {@link #start}, for a try-with-resources statement that stops the sandbox afterwards, also
   * one that had the request's name or workspace before.
   */
  public OwnedSandbox open(StartRequest request) {
    return new OwnedSandbox(transport, start(request).id());
  }

  /** One page of the project's sandboxes; with {@code all}, ended ones too. */
  public SandboxPage list(boolean all, @Nullable String cursor) {
    return list(all, null, cursor);
  }

  /** Likewise, of one profile or of any. */
  public SandboxPage list(boolean all, @Nullable Profile profile, @Nullable String cursor) {
    return list(new SandboxQuery(all, profile, null, null, null, cursor));
  }

  public SandboxPage list(SandboxQuery query) {
    return transport.get(
        SANDBOXES
            .with("all", query.all())
            .with("profile", query.profile())
            .with("status", query.status())
            .with("query", query.query())
            .with("limit", query.limit())
            .with("cursor", query.cursor()),
        SandboxPage.class);
  }

  /** The totals of the sandboxes that were admitted on a UTC day; null for today. */
  public DayUsage usage(@Nullable LocalDate day) {
    return transport.get(Route.of("/v1/usage").with("day", day), DayUsage.class);
  }

  /** Addresses a sandbox by its id or, while it is unfinished, its name. Makes no call. */
  public SandboxClient sandbox(String idOrName) {
    return new SandboxClient(transport, idOrName);
  }

  /** Addresses the project's agent. Makes no call. */
  public PromptClient prompts() {
    return new PromptClient(transport);
  }

  /** The images that the project can start from. Makes no call. */
  public ImageClient images() {
    return new ImageClient(transport);
  }

  /** The project's named snapshots. Makes no call. */
  public SnapshotClient snapshots() {
    return new SnapshotClient(transport);
  }

  /** Addresses the project's workspaces. Makes no call. */
  public WorkspaceClient workspaces() {
    return new WorkspaceClient(transport);
  }

  /** What a start can add to its image. */
  public List<Toolchain> toolchains() {
    return transport.get(Route.of("/v1/toolchains"), ToolchainList.class).toolchains();
  }

  public BuildCache buildCache() {
    return transport.get(BUILD_CACHE, BuildCache.class);
  }

  /** Deletes the project's cached builds, so that each runs again. */
  public Removal clearBuildCache() {
    return transport.delete(BUILD_CACHE, Removal.class);
  }

  /** Says what {@link #clearBuildCache} would delete. */
  public Removal clearBuildCacheDryRun() {
    return transport.delete(BUILD_CACHE.with("dryRun", true), Removal.class);
  }

  /** The files that were exported from the project's sandboxes. Makes no call. */
  public ArtifactClient artifacts() {
    return new ArtifactClient(transport);
  }

  /** The published versions of one service, or of all; newest first. */
  public List<ServiceVersion> versions(@Nullable String service) {
    return transport
        .get(Route.of("/v1/versions").with("service", service), VersionList.class)
        .versions();
  }

  /** Addresses the project's environments. Makes no call. */
  public EnvironmentClient environments() {
    return new EnvironmentClient(transport);
  }

  /** Addresses the project's devices. Makes no call. */
  public DeviceClient devices() {
    return new DeviceClient(transport);
  }

  /** Addresses the project's logs. Makes no call. */
  public LogClient logs() {
    return new LogClient(transport);
  }

  /** Where disk space goes. */
  public SpaceReport space() {
    return transport.get(Route.of("/v1/space"), SpaceReport.class);
  }

  /** Addresses reviews, reports, takeovers and feedback. Makes no call. */
  public InboxClient inbox() {
    return new InboxClient(transport);
  }

  /** Addresses the project's members. Makes no call. */
  public MemberClient members() {
    return new MemberClient(transport);
  }

  /** Addresses projects. Makes no call. */
  public ProjectClient projects() {
    return new ProjectClient(transport);
  }

  /** Addresses the project's secrets. Makes no call. */
  public SecretClient secrets() {
    return new SecretClient(transport);
  }

  /** Addresses the audit log. Makes no call. */
  public AuditClient audit() {
    return new AuditClient(transport);
  }

  /** The apps that members have connected. */
  public List<Grant> grants() {
    return transport.get(GRANTS, GrantList.class).grants();
  }

  /** Ends an app's tokens at once. */
  public Grant revokeGrant(String grantId) {
    return transport.delete(GRANTS.id("grant", grantId), Grant.class);
  }

  /** Checks the server's machine. */
  public HostReport doctor() {
    return transport.get(Route.of("/v1/doctor"), HostReport.class);
  }

  public List<ApiKey> keys() {
    return transport.get(KEYS, KeyList.class).keys();
  }

  /** Only this answer holds the key's secret. */
  public ApiKey createKey(KeyRequest request) {
    return transport.post(KEYS, request, ApiKey.class);
  }

  public ApiKey revokeKey(String keyId) {
    return transport.delete(KEYS.id("key", keyId), ApiKey.class);
  }

  /** Drops this client's connections. Its sandboxes run on. */
  @Override
  public void close() {
    transport.close();
  }
}
