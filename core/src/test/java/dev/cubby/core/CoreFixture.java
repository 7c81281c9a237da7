package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.blob.DirectoryBlobs;
import dev.cubby.core.host.SocketExaminer;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.image.ImageHost;
import dev.cubby.core.member.Credential;
import dev.cubby.core.member.Invitations;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.oauth.Resources;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Reconciler;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.settings.TlsIdentity;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.core.vault.Vault;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SpaceReport;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** A core on a real database, with a fake machine and a clock that the test moves. */
abstract class CoreFixture {
  static final String OWNER_KEY = "cubby_owner";

  @Parameter TestDatabase database;
  @TempDir Path directory;

  final FakeMachine machine = new FakeMachine();
  private final AtomicReference<Instant> now =
      new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
  static final TlsIdentity AUTHORITY =
      OwnAuthority.create("test", Instant.parse("2020-01-01T00:00:00Z"));
  Keyring keyring = new Keyring("a key for tests", AUTHORITY);
  Store store;
  Blobs blobs;
  Core core;
  Sandboxes sandboxes;
  Reconciler reconciler;
  Caller owner;

  @BeforeEach
  void open() throws IOException {
    blobs =
        new DirectoryBlobs(
            directory.resolve("blobs"), new Settings(Map.of("disk.reserve", "1 MiB")));
    store = database.open(directory);
    restart("first", Map.of());
  }

  @AfterEach
  void close() {
    core.close();
    store.close();
  }

  /** Replaces the server, keeping its store and machine. */
  void restart(String name, Map<String, String> settings) {
    if (core != null) {
      core.close();
    }
    core = server(name, settings);
    core.keys().installOwnerKey(OWNER_KEY);
    owner = holderOf(OWNER_KEY);
    sandboxes = core.sandboxes();
    reconciler = sandboxes.reconciler();
    reconciler.renewLease();
  }

  /** Another server on the same store and machine, for the caller to close. */
  Core server(String name, Map<String, String> settings) {
    return new Core(
        new Core.Server(
            name,
            new Settings(offline(settings)),
            now::get,
            directory.resolve("AGENTS.md"),
            directory.resolve("toolchains"),
            new SocketExaminer(directory.resolve("doctor.sock")),
            Map.of(),
            new ImageHost(directory, directory.resolve("authorities.pem"), List.of()),
            keyring),
        store,
        blobs,
        machine.machine());
  }

  /** No test may reach Docker Hub. */
  private static Map<String, String> offline(Map<String, String> settings) {
    Map<String, String> all =
        new HashMap<>(Map.of("image.default-registry", "none", "sandbox.image", "slim"));
    all.putAll(settings);
    return all;
  }

  Caller holderOf(String secret) {
    return core.keys().authenticate(secret, Resources.REST);
  }

  /** The holder of a new key; {@code project} is null for the owner's. */
  Caller caller(Scope scope, String project) {
    return holderOf(core.keys().create(owner, new KeyRequest("someone", scope, project)).secret());
  }

  /** Signs in a new member of the default project. */
  Credential join(String name, Scope scope) {
    Invitations invitations = core.people().invitations();
    String link = invitations.create(owner, new InvitationRequest(scope, null)).url();
    return invitations
        .accept(URI.create(link).getFragment(), name, "a password", "192.0.2.1")
        .credential();
  }

  Vault vault() {
    return new Vault(store, keyring.sealingKey());
  }

  /** One round of both of the reconciler's duties. */
  void reconcile() {
    reconciler.reconcile();
    reconciler.removeStrays();
  }

  void pass(Duration time) {
    now.updateAndGet(instant -> instant.plus(time));
    reconciler.runTimers();
  }

  SpaceReport.Use use(SpaceReport.Kind kind) {
    return core.space().report(owner).uses().stream()
        .filter(use -> use.kind() == kind)
        .findFirst()
        .orElseThrow();
  }

  Instant now() {
    return now.get();
  }

  void write(Sandbox sandbox, String files) {
    machine.files.put(machine.running.get(new SandboxId(sandbox.id())), files);
  }

  String files(Sandbox sandbox) {
    return machine.files.get(machine.running.get(new SandboxId(sandbox.id())));
  }

  Sandbox start(StartRequest.Builder request) {
    return sandboxes.start(owner, request.build());
  }

  Sandbox status(Sandbox sandbox) {
    return sandboxes.status(owner, sandbox.id());
  }

  void awaitStatus(Sandbox sandbox, SandboxStatus expected) {
    await()
        .pollDelay(Duration.ZERO)
        .untilAsserted(() -> assertThat(status(sandbox).status()).isEqualTo(expected));
  }

  void awaitEmptyMachine() {
    await()
        .pollDelay(Duration.ZERO)
        .until(() -> machine.running.isEmpty() && machine.disks.isEmpty());
  }

  static Problem refusal(ThrowingCallable call) {
    return catchThrowableOfType(CubbyException.class, call).problem();
  }
}
