package dev.cubby.core.settings;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.text.Spelling;
import dev.cubby.sdk.CubbyException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Every setting with its default, and one installation's checked values. */
public final class Settings {
  private static final Map<String, Setting<?>> ALL = new LinkedHashMap<>();

  // Serving

  public static final Setting<Integer> PORT =
      define("port", "7700", Values.whole(1, 65_535), "The port for MCP, REST and the dashboard.");
  public static final Setting<String> LISTEN =
      define(
          "listen",
          "127.0.0.1",
          text -> text,
          "The address to listen on; 0.0.0.0 opens Cubby to the network.");
  public static final Setting<Optional<URI>> PUBLIC_URL =
      define(
          "public-url",
          "",
          Values::origin,
          "The URL at which callers reach Cubby through a proxy or a LAN name.");
  public static final Setting<String> TLS_CERTIFICATE =
      define(
          "tls.certificate",
          "",
          text -> text,
          "A PEM file with the certificate chain with which Cubby itself serves https. It needs"
              + " tls.key and public-url.");
  public static final Setting<String> TLS_KEY =
      define("tls.key", "", text -> text, "A PEM file with that certificate's private key.");
  public static final Setting<Long> SERVER_HEAP =
      define("server.heap", "512 MiB", Values.bytesFrom(64), "The server's Java heap.");

  // Sandboxes

  public static final Setting<String> IMAGE =
      define(
          "sandbox.image",
          "default",
          text -> text,
          "The image of a sandbox that names none. slim has no screen or browser, and is built"
              + " sooner.");
  public static final Setting<Double> SIZE_CPUS =
      define(
          "size.cpus",
          "1",
          Values::positive,
          "CPUs of size 0.5. Each next size doubles it, up to the machine's.");
  public static final Setting<Long> SIZE_MEMORY =
      define(
          "size.memory",
          "1 GiB",
          Values.bytesFrom(32),
          "Memory of size 0.5. Each next size doubles it.");
  public static final Setting<Integer> PROCESSES =
      define(
          "sandbox.processes",
          "1024",
          Values.whole(16, 1_000_000),
          "Processes and threads in one sandbox.");
  public static final Setting<Long> DISK =
      define(
          "sandbox.disk", "20 GiB", Values.bytesFrom(1), "Files in one sandbox, beyond its image.");
  public static final Setting<Duration> DISK_POLL =
      define(
          "sandbox.disk-poll",
          "15s",
          Values::duration,
          "How often a busy sandbox's disk is measured.");
  public static final Setting<Duration> START_TIMEOUT =
      define("sandbox.start-timeout", "60s", Values::duration, "A start that takes longer fails.");
  public static final Setting<Integer> POOL =
      define(
          "pool.size",
          "4",
          Values.whole(0, 1000),
          "Started sandboxes kept waiting, so that a start is instant.");
  public static final Setting<String> MICROVM_ACCELERATOR =
      define(
          "microvm.accelerator",
          "kvm",
          Values.oneOf("kvm", "emulation"),
          "What runs virtual machines. emulation needs no KVM, and is many times slower.");

  // Resting

  public static final Setting<Duration> FREEZE_AFTER =
      define(
          "idle.freeze",
          "10m",
          Values::durationOrNever,
          "An idle sandbox is frozen after this, or never: it keeps its memory and gets no CPU.");
  public static final Setting<Duration> BACKGROUND_HOLD =
      define(
          "idle.background",
          "1h",
          Values::duration,
          "A background command holds off freezing for this long, and then while it uses CPU.");
  public static final Setting<Duration> PARK_AFTER =
      define(
          "idle.park",
          "24h",
          Values::durationOrNever,
          "An idle sandbox is parked after this, or never: it keeps its files and loses its"
              + " processes.");
  public static final Setting<Duration> SHELL_IDLE =
      define(
          "idle.shell",
          "24h",
          Values::duration,
          "An idle sandbox of /mcp/shell ends after this, and its workspace stays.");

  // Disks and snapshots

  public static final Setting<String> DISK_DRIVER =
      define(
          "disk.driver",
          "auto",
          Values.oneOf("auto", "btrfs", "directory"),
          "auto takes btrfs where it can run, else directory. An installation that has disks keeps"
              + " its driver.");
  public static final Setting<Long> DISK_RESERVE =
      define(
          "disk.reserve",
          "1 GiB",
          Values.bytesFrom(1),
          "Free space to leave on the host. Below it, new work is refused.");
  public static final Setting<Long> DISK_STEP =
      define(
          "disk.step",
          "1 GiB",
          Values.bytesFrom(256),
          "The first size of the btrfs pool, and the least by which it grows.");
  public static final Setting<Long> CHEAP_BYTES =
      define(
          "checkpoint.cheap-bytes",
          "64 MiB",
          Values::bytes,
          "With the directory driver, a checkpoint that would copy more is left out.");
  public static final Setting<Integer> CHEAP_FILES =
      define(
          "checkpoint.cheap-files",
          "5000",
          Values.whole(1, 10_000_000),
          "With the directory driver, a disk with more files gets no automatic checkpoints.");
  public static final Setting<Duration> CHECKPOINT_DELAY =
      define(
          "checkpoint.max-delay",
          "3s",
          Values::duration,
          "How long a step waits for the checkpoint of the one before.");
  public static final Setting<Integer> CHECKPOINTS =
      define(
          "checkpoint.keep-count",
          "100",
          Values.whole(2, 10_000),
          "Unnamed checkpoints of one sandbox; the oldest go first.");
  public static final Setting<Long> CHECKPOINT_BYTES =
      define(
          "checkpoint.keep-bytes",
          "20 GiB",
          Values::bytes,
          "Data that only one sandbox's unnamed checkpoints hold; the oldest go first.");
  public static final Setting<Integer> FORKS =
      define(
          "checkpoint.max-forks",
          "32",
          Values.whole(1, 1000),
          "Sandboxes that one fork may start.");
  public static final Setting<Integer> SNAPSHOTS =
      define(
          "snapshot.max-count",
          "1000",
          Values.whole(1, 1_000_000),
          "Named snapshots of one project.");
  public static final Setting<Long> SNAPSHOT_BYTES =
      define(
          "snapshot.max-bytes",
          "500 GiB",
          Values::bytes,
          "Data in one project's snapshots and checkpoints. Past it, no more can be saved.");
  public static final Setting<Duration> COLLECT_EVERY =
      define(
          "storage.collect-interval",
          "1m",
          Values::duration,
          "How often what has expired or is no longer used is removed.");
  public static final Setting<Duration> WORKSPACE_KEEP =
      define(
          "workspace.archive-after",
          "30d",
          Values::duration,
          "A workspace that no sandbox has used for this long is archived.");
  public static final Setting<Integer> WORKSPACES =
      define(
          "workspace.max-count", "1000", Values.whole(1, 1_000_000), "Workspaces of one project.");

  // Images

  public static final Setting<Long> IMAGE_BYTES =
      define("image.max-size", "32 GiB", Values::bytes, "One image, unpacked.");
  public static final Setting<Integer> IMAGES =
      define("image.max-count", "200", Values.whole(1, 100_000), "Named images of one project.");
  public static final Setting<Duration> IMAGE_KEEP =
      define(
          "image.keep-unused",
          "1m",
          Values::duration,
          "How long an image stays once nothing refers to it. Calls in progress rely on this.");
  public static final Setting<Duration> PULL_TIMEOUT =
      define("image.pull-timeout", "1h", Values::duration, "The longest that one pull may take.");
  public static final Setting<String> IMAGE_REGISTRY =
      define(
          "image.default-registry",
          "docker.io",
          text -> text,
          "Where Docker Hub's names, such as python:3.13, are pulled from: docker.io, a mirror such"
              + " as mirror.corp.example/hub, or none.");
  public static final Setting<List<String>> IMAGE_REGISTRIES =
      define(
          "image.private-registries",
          "",
          Values::list,
          "Registries at private addresses that any key may pull from, as host or host:port. Write"
              + " http:// before one that has no TLS.");
  public static final Setting<Duration> TOOLCHAIN_TIMEOUT =
      define(
          "toolchain.timeout",
          "30m",
          Values::duration,
          "The longest that building one toolchain may take.");
  public static final Setting<Duration> TEMPLATE_TIMEOUT =
      define(
          "template.timeout",
          "1h",
          Values::duration,
          "The longest that building one E2B template may take.");
  public static final Setting<Long> TEMPLATE_FILES =
      define(
          "template.max-upload-bytes",
          "10 GiB",
          Values::bytes,
          "The files that one project has uploaded for E2B templates to copy.");

  // Artifacts, uploads and builds

  public static final Setting<Duration> ARTIFACT_KEEP =
      define("artifact.keep", "7d", Values::duration, "How long an artifact is kept.");
  public static final Setting<Long> ARTIFACT_BYTES =
      define("artifact.max-size", "4 GiB", Values::bytes, "One artifact.");
  public static final Setting<Long> PROJECT_ARTIFACT_BYTES =
      define("artifact.max-bytes", "100 GiB", Values::bytes, "All artifacts of one project.");
  public static final Setting<Duration> LINK_LIFETIME =
      define(
          "link.lifetime",
          "1h",
          Values::duration,
          "How long a link to download an artifact or to upload a file works.");
  public static final Setting<Long> BUILD_CACHE_BYTES =
      define(
          "build.keep-bytes",
          "10 GiB",
          Values::bytes,
          "One project's cached build outputs; the least recently used go first.");
  public static final Setting<Boolean> EXPOSE_PUBLIC =
      define(
          "expose.beyond-loopback",
          "no",
          Values::flag,
          "Whether a sandbox's port may be exposed on an address that others can reach. It has no"
              + " authentication.");
  public static final Setting<Integer> EXPOSE_PORTS =
      define("expose.max-count", "200", Values.whole(1, 10_000), "Exposed ports of one project.");
  public static final Setting<Integer> EXPOSE_CONNECTIONS =
      define(
          "expose.connections",
          "256",
          Values.whole(1, 100_000),
          "Connections that one exposed port may hold open.");

  // Services, previews and logs
  public static final Setting<Integer> SERVICES =
      define("service.max-count", "32", Values.whole(1, 100), "Services of one sandbox.");
  public static final Setting<Optional<PreviewDomain>> PREVIEW_DOMAIN =
      define(
          "preview.domain",
          "",
          PreviewDomain::parse,
          "A domain whose every subdomain leads to Cubby, such as preview.example.com. Its scheme"
              + " and port are public-url's, unless you write it as a URL.");
  public static final Setting<PreviewPortRange> PREVIEW_PORTS =
      define(
          "preview.ports",
          "auto",
          PreviewPortRange::parse,
          "With no preview.domain, each preview gets one of these ports: a range such as 7701-7732,"
              + " none, or auto, which is the 32 after port unless Cubby listens on loopback.");
  public static final Setting<Boolean> PREVIEW_INJECT =
      define(
          "preview.inject",
          "yes",
          Values::flag,
          "Whether previewed pages get the script that reports their errors and runs scenes.");
  public static final Setting<Integer> PREVIEW_CONNECTIONS =
      define(
          "preview.connections",
          "256",
          Values.whole(1, 100_000),
          "Requests and WebSockets that one sandbox's previews may have open.");
  public static final Setting<Long> LOGS_BYTES =
      define(
          "logs.keep-bytes",
          "16 MiB",
          Values::bytes,
          "Log entries of one sandbox, and those of a project that belong to none; the oldest go"
              + " first.");
  public static final Setting<Integer> LOGS_RATE =
      define(
          "logs.rate",
          "500",
          Values.whole(1, 100_000),
          "Log entries a second from one sandbox, after a burst of ten times as many. The rest are"
              + " counted and left out.");

  // The browser profile, executions and CDP

  public static final Setting<Double> BROWSER_CPUS =
      define("browser.cpus", "1", Values::positive, "CPUs of a sandbox of the browser profile.");
  public static final Setting<Long> BROWSER_MEMORY =
      define("browser.memory", "1 GiB", Values.bytesFrom(256), "Its memory.");
  public static final Setting<Integer> BROWSER_PROCESSES =
      define(
          "browser.processes", "256", Values.whole(128, 1_000_000), "Its processes and threads.");
  public static final Setting<Long> BROWSER_FILES =
      define("browser.files", "128 MiB", Values.bytesFrom(1), "Its files.");
  public static final Setting<Long> BROWSER_STATE =
      define(
          "browser.state",
          "32 MiB",
          Values.bytesFrom(8),
          "Room that its disk has beyond those, for Chromium's cookies and storage.");
  public static final Setting<Long> BROWSER_FILE =
      define("browser.max-file", "8 MiB", Values::bytes, "One file that enters or leaves it.");
  public static final Setting<Long> EXECUTION_OUTPUT =
      define(
          "execution.max-output",
          "64 KiB",
          Values.bytesWithin(1 << 10, 1 << 20),
          "What an execution's result holds of each output stream: half head, half tail.");
  public static final Setting<Duration> CDP_TOKEN =
      define(
          "cdp.token-lifetime",
          "30s",
          Values::duration,
          "How long a token for a CDP connection is good.");

  // The agent that prompts go to

  public static final Setting<String> PROMPT_AGENT =
      define(
          "prompt.agent",
          "none",
          Values.oneOf("none", "openclaw", "claude-code", "codex", "gemini"),
          "The agent that answers prompts: openclaw, claude-code, codex, gemini or none.");
  public static final Setting<Optional<AgentCommandLine>> PROMPT_COMMAND =
      define(
          "prompt.command",
          "",
          AgentCommandLine::parse,
          "A program and its arguments, in place of that agent's. The word {prompt} stands for the"
              + " prompt; without it, the prompt is its standard input.");
  public static final Setting<String> PROMPT_IMAGE =
      define("prompt.image", "", text -> text, "The image of its sandbox, if not sandbox.image.");
  public static final Setting<List<String>> PROMPT_TOOLCHAINS =
      define(
          "prompt.toolchains",
          "",
          Values::list,
          "Recipes to add to that image, besides the agent's own.");
  public static final Setting<String> PROMPT_SIZE =
      define("prompt.size", "1", Values.oneOf("0.5", "1", "2", "4"), "The size of its sandbox.");
  public static final Setting<List<String>> PROMPT_SECRETS =
      define(
          "prompt.secrets",
          "",
          Values::list,
          "The secrets that it gets, and that a project must have, in place of the agent's usual"
              + " model keys.");
  public static final Setting<String> PROMPT_MODEL =
      define("prompt.model", "", text -> text, "Its model, if not the agent's default.");
  public static final Setting<Optional<URI>> PROMPT_MODEL_URL =
      define(
          "prompt.model-url",
          "",
          Values::url,
          "The base URL of its model's API, if not the provider's own.");
  public static final Setting<Map<String, String>> PROMPT_ENV =
      define(
          "prompt.env",
          "",
          Words::variables,
          "Further variables for it, as NAME=value with spaces between.");

  // People

  public static final Setting<Duration> SESSION_LIFETIME =
      define("session.lifetime", "30d", Values::duration, "How long a member stays signed in.");
  public static final Setting<Integer> PASSWORD_ATTEMPTS =
      define(
          "session.attempts",
          "10",
          Values.whole(1, 100_000),
          "Wrong passwords for one name in 10 minutes. One address may send five times as many.");
  public static final Setting<Duration> INVITATION_LIFETIME =
      define(
          "invitation.lifetime",
          "3d",
          Values::duration,
          "How long an unused invitation or password link works.");
  public static final Setting<Duration> ACCESS_LIFETIME =
      define(
          "oauth.access-lifetime", "1h", Values::duration, "How long an app's access token works.");
  public static final Setting<Duration> REFRESH_LIFETIME =
      define(
          "oauth.refresh-lifetime",
          "90d",
          Values::duration,
          "An app that has not refreshed its token for this long must be approved again.");
  public static final Setting<Duration> REFRESH_GRACE =
      define(
          "oauth.refresh-grace",
          "5m",
          Values::duration,
          "How long a replaced refresh token still works. A later use of it disconnects the app.");
  public static final Setting<Duration> AUDIT_KEEP =
      define("audit.keep", "365d", Values::duration, "How long an entry of the audit log is kept.");
  public static final Setting<Duration> REVIEW_LIFETIME =
      define("review.lifetime", "3d", Values::duration, "How long a review's link works.");
  public static final Setting<Duration> REVIEW_KEEP =
      define(
          "review.keep",
          "90d",
          Values::duration,
          "How long after that a review and its report are kept.");
  public static final Setting<Long> REVIEW_SCREENSHOT_BYTES =
      define(
          "review.max-bytes",
          "512 MiB",
          Values::bytes,
          "What the screenshots in one project's reports may add up to.");
  public static final Setting<Duration> TAKEOVER_IDLE =
      define(
          "takeover.idle",
          "2h",
          Values::duration,
          "A takeover expires once nobody has waited for it or used its sandbox for this long.");

  // Admission

  public static final Setting<Integer> MAX_SANDBOXES =
      define("capacity.sandboxes", "200", Values.whole(1, 100_000), "Sandboxes running at once.");
  public static final Setting<Double> OVERCOMMIT =
      define(
          "capacity.overcommit",
          "8",
          Values::positive,
          "Memory limits may add up to this many times the machine's memory.");
  public static final Setting<Integer> QUEUE =
      define(
          "capacity.queue",
          "100",
          Values.whole(0, 100_000),
          "Starts that may wait for room; more are refused.");
  public static final Setting<Duration> QUEUE_TIMEOUT =
      define(
          "capacity.queue-timeout",
          "10m",
          Values::duration,
          "A start that waits longer for room fails.");

  // Commands and files

  public static final Setting<Duration> WAIT =
      define(
          "call.wait",
          "45s",
          Values::duration,
          "How long a call waits before it returns a handle.");
  public static final Setting<Duration> MAX_WAIT =
      define("call.max-wait", "10m", Values::duration, "The longest wait that a call may ask for.");
  public static final Setting<Long> REQUEST =
      define(
          "call.max-request",
          "8 MiB",
          Values::bytes,
          "One JSON request, and a file that is edited.");
  public static final Setting<Integer> CALLS =
      define(
          "call.max-concurrent",
          "2000",
          Values.whole(1, 1_000_000),
          "Calls in progress at once; more are refused.");
  public static final Setting<Duration> EXEC_TIMEOUT =
      define(
          "exec.timeout",
          "10m",
          Values::duration,
          "The timeout of a foreground command that sets none.");
  public static final Setting<Integer> EXEC_CONCURRENT =
      define(
          "exec.max-concurrent",
          "128",
          Values.whole(1, 256),
          "Commands running at once in one sandbox.");
  public static final Setting<Long> LOG =
      define(
          "exec.max-output",
          "16 MiB",
          Values::bytes,
          "What is kept of each output stream: half head, half tail.");
  public static final Setting<Long> SANDBOX_LOGS =
      define(
          "exec.keep-bytes",
          "256 MiB",
          Values::bytes,
          "What is kept of all output of one sandbox; the oldest logs go first.");
  public static final Setting<Long> TRANSFER =
      define("files.max-transfer", "16 GiB", Values::bytes, "One streamed upload or download.");
  public static final Setting<Duration> HISTORY =
      define(
          "history.keep",
          "7d",
          Values::duration,
          "How long an ended sandbox's steps and logs are kept.");

  // Egress

  public static final Setting<List<String>> EGRESS_ALLOW =
      define(
          "egress.allow-private",
          "",
          Values::list,
          "Private destinations that sandboxes may reach: names (git.corp.example, *.corp.example),"
              + " addresses or ranges (10.1.0.0/16), each with an optional :port.");
  public static final Setting<List<String>> EGRESS_PRIVATE =
      define(
          "egress.private-ranges",
          "",
          Values::list,
          "Ranges that count as private though they are public, such as a cluster's own.");
  public static final Setting<Optional<URI>> EGRESS_PROXY =
      define(
          "egress.proxy",
          "",
          Values::origin,
          "An HTTP proxy through which outbound connections go.");
  public static final Setting<Integer> EGRESS_CONNECTIONS =
      define(
          "egress.connections",
          "512",
          Values.whole(1, 100_000),
          "Outbound connections that one sandbox may hold open.");

  // The store and blobs
  public static final Setting<String> STORE_URL =
      define(
          "store.url",
          "",
          text -> text,
          "A PostgreSQL database to use in place of SQLite, as"
              + " postgresql://user:password@host/database. cubby restore moves an installation"
              + " into it.");
  public static final Setting<Integer> STORE_CONNECTIONS =
      define(
          "store.connections",
          "16",
          Values.whole(2, 1000),
          "Connections that one server makes to it for queries. It makes three more.");
  public static final Setting<String> BLOBS_BUCKET =
      define(
          "blobs.bucket",
          "",
          Values::bucket,
          "An S3 bucket, or bucket/folder, to keep artifacts and archives in, in place of the data"
              + " directory. Nothing is moved into it.");
  public static final Setting<Optional<URI>> BLOBS_ENDPOINT =
      define("blobs.endpoint", "", Values::origin, "The URL of its server, unless that is AWS.");
  public static final Setting<String> BLOBS_REGION =
      define("blobs.region", "us-east-1", text -> text, "Its region.");
  public static final Setting<String> BLOBS_ACCESS_KEY =
      define(
          "blobs.access-key",
          "",
          text -> text,
          "The id of a key for it. With none, Cubby uses the role of its machine or pod.");
  public static final Setting<String> BLOBS_SECRET_KEY =
      define("blobs.secret-key", "", text -> text, "That key's secret.");

  // Kubernetes
  public static final Setting<String> KUBERNETES_NAMESPACE =
      define("kubernetes.namespace", "", text -> text, "The namespace of the sandboxes' pods.");
  public static final Setting<String> KUBERNETES_SERVICE =
      define(
          "kubernetes.service",
          "",
          text -> text,
          "The Service, in the server's own namespace, through which pods and nodes reach it.");
  public static final Setting<String> KUBERNETES_REGISTRY =
      define(
          "kubernetes.registry",
          "",
          text -> text,
          "The host at which nodes pull images from Cubby, if not that Service's node port on"
              + " localhost.");
  public static final Setting<String> KUBERNETES_RUNTIME_CLASS =
      define(
          "kubernetes.runtime-class",
          "",
          text -> text,
          "The RuntimeClass of the sandboxes' pods, such as one for gVisor or Kata.");
  public static final Setting<String> KUBERNETES_POD =
      define(
          "kubernetes.pod",
          "",
          text -> text,
          "Further fields of their pod spec, as JSON: nodeSelector, tolerations, hostUsers and the"
              + " like.");
  public static final Setting<Duration> KUBERNETES_NODE_GRACE =
      define(
          "kubernetes.node-grace",
          "60s",
          Values::duration,
          "How long a node may be unreachable or not ready before its sandboxes are given up.");

  private final Map<String, String> texts;
  private final Map<Setting<?>, Object> values = new HashMap<>();

  /**
   * Checks typed values, by key.
   *
   * @throws CubbyException {@code INVALID} naming an unknown key or a bad value
   */
  public Settings(Map<String, String> texts) {
    this.texts = Map.copyOf(texts);
    texts.keySet().forEach(key -> Spelling.requireKnown("setting", key, ALL.keySet()));
    for (Setting<?> setting : ALL.values()) {
      String text = texts.getOrDefault(setting.key(), setting.standard());
      try {
        values.put(setting, setting.parser().apply(text));
      } catch (IllegalArgumentException e) {
        throw CubbyException.invalid(
            "The setting %s (%s) cannot be \"%s\"."
                .formatted(setting.key(), setting.variable(), text),
            "Set it to %s.".formatted(e.getMessage()));
      }
    }
  }

  public static List<Setting<?>> all() {
    return List.copyOf(ALL.values());
  }

  @SuppressWarnings("unchecked") // Each value came from its own setting's parser.
  public <T> T get(Setting<T> setting) {
    return (T) requireNonNull(values.get(setting));
  }

  /** The values that were set, as typed. */
  public Map<String, String> texts() {
    return texts;
  }

  public Map<String, String> textsWithoutSecrets() {
    Map<String, String> open = new HashMap<>(texts);
    open.keySet().removeAll(Set.of(STORE_URL.key(), BLOBS_SECRET_KEY.key()));
    return open;
  }

  private static <T> Setting<T> define(
      String key, String standard, Function<String, T> parser, String help) {
    Setting<T> setting = new Setting<>(key, standard, parser, help);
    ALL.put(key, setting);
    return setting;
  }
}
