package dev.cubby.core;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.artifact.Exports;
import dev.cubby.core.audit.AuditLog;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.build.Builds;
import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.device.Devices;
import dev.cubby.core.e2b.E2b;
import dev.cubby.core.egress.Customs;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.egress.Switchboard;
import dev.cubby.core.environment.Environments;
import dev.cubby.core.execution.Executions;
import dev.cubby.core.expose.ExposedPorts;
import dev.cubby.core.file.DiskQuota;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.core.file.Watches;
import dev.cubby.core.handover.Handovers;
import dev.cubby.core.host.Doctor;
import dev.cubby.core.host.ProjectSwitch;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.image.ImageCollector;
import dev.cubby.core.image.ImageHost;
import dev.cubby.core.image.ProjectImages;
import dev.cubby.core.image.SnapshotArchives;
import dev.cubby.core.interpreter.Cells;
import dev.cubby.core.link.Links;
import dev.cubby.core.log.Journal;
import dev.cubby.core.log.LogReader;
import dev.cubby.core.member.People;
import dev.cubby.core.network.Networks;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.network.StoredCustoms;
import dev.cubby.core.oauth.OAuth;
import dev.cubby.core.preview.Pages;
import dev.cubby.core.preview.Passes;
import dev.cubby.core.preview.Previews;
import dev.cubby.core.process.Logs;
import dev.cubby.core.process.Polls;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Keys;
import dev.cubby.core.project.Projects;
import dev.cubby.core.prompt.ApiLine;
import dev.cubby.core.prompt.PromptEscort;
import dev.cubby.core.prompt.Prompts;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.Balances;
import dev.cubby.core.sandbox.Conversations;
import dev.cubby.core.sandbox.Instructions;
import dev.cubby.core.sandbox.Reconciler;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.sandbox.UsageTotals;
import dev.cubby.core.screen.Cdp;
import dev.cubby.core.screen.LiveScreens;
import dev.cubby.core.screen.Screens;
import dev.cubby.core.screen.Thumbnails;
import dev.cubby.core.secret.ProjectSecrets;
import dev.cubby.core.service.ServiceBook;
import dev.cubby.core.service.Services;
import dev.cubby.core.service.Versions;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.shell.Sessions;
import dev.cubby.core.shell.ShellSandboxes;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.core.snapshot.SnapshotCollector;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.sourcemap.SourceMaps;
import dev.cubby.core.space.Space;
import dev.cubby.core.store.Store;
import dev.cubby.core.template.BuildFiles;
import dev.cubby.core.template.TemplateBuilds;
import dev.cubby.core.template.Templates;
import dev.cubby.core.toolchain.Toolchains;
import dev.cubby.core.toolchain.Workshop;
import dev.cubby.core.upload.Uploads;
import dev.cubby.core.vault.Vault;
import dev.cubby.core.workspace.Archiver;
import dev.cubby.core.workspace.Workspaces;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.HostReport;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One server's services over one store and one machine. {@link Upkeep} runs their duties. */
public final class Core implements AutoCloseable {
  private final Duties duties = new Duties();
  private final Context context;

  private final Keys keys;
  private final Sandboxes sandboxes;
  private final Processes processes;
  private final Logs logs;
  private final Builds builds;
  private final Toolchains toolchains;
  private final Workshop workshop;
  private final SandboxFiles files;
  private final Watches watches;
  private final Artifacts artifacts;
  private final Exports exports;
  private final Uploads uploads;
  private final Rests rests;
  private final NamedSnapshots snapshots;
  private final ProjectImages images;
  private final SnapshotArchives snapshotArchives;
  private final Checkpoints checkpoints;
  private final Templates templates;
  private final TemplateBuilds templateBuilds;
  private final Cells cells;
  private final Archiver archiver;
  private final Workspaces workspaces;
  private final ExposedPorts exposedPorts;
  private final ShellSandboxes shellSandboxes;
  private final Sessions sessions;
  private final Journal journal;
  private final LogReader logReader;
  private final Environments environments;
  private final Devices devices;
  private final Services services;
  private final Switchboard switchboard;
  private final Versions versions;
  private final Previews previews;
  private final Pages pages;
  private final Executions executions;
  private final Prompts prompts;
  private final Thumbnails thumbnails;
  private final Screens screens;
  private final Cdp cdp;
  private final LiveScreens liveScreens;
  private final Projects projects;
  private final People people;
  private final Passes passes;
  private final Handovers handovers;
  private final Doctor doctor;
  private final ProjectSwitch projectSwitch;
  private final Customs customs;
  private final OAuth oauth;
  private final E2b e2b;
  private final Upkeep upkeep;
  private final HealthCheck healthCheck;

  // No front calls these; Upkeep does.
  final Machine machine;
  final Reconciler reconciler;
  final DiskQuota quota;
  final SnapshotKeeper keeper;
  final SnapshotCollector collector;
  final ImageCollector imageCollector;

  /**
   * What is particular to one server.
   *
   * @param name stays the same over a restart, so that the server keeps its leases
   * @param examiner checks the machine for {@code doctor}, and may be slow
   * @param machineEnv variables that lead tools to this machine's mirrors and certificates
   */
  public record Server(
      String name,
      Settings settings,
      InstantSource clock,
      Path instructionsFile,
      Path toolchainFolder,
      Supplier<List<HostReport.Check>> examiner,
      Map<String, String> machineEnv,
      ImageHost imageHost,
      Keyring keyring) {}

  public Core(Server server, Store store, Blobs blobs, Machine machine) {
    this.machine = machine;
    context =
        new Context(
            store,
            new Vault(store, server.keyring().sealingKey()),
            store.hints(),
            server.settings(),
            server.clock(),
            server.name(),
            duties);
    keys = new Keys(store, server.clock());
    keeper = new SnapshotKeeper(context, machine);
    collector = new SnapshotCollector(context, machine, keeper);
    snapshots = new NamedSnapshots(context);
    images = new ProjectImages(context, machine, server.imageHost());
    imageCollector = new ImageCollector(context, machine.images());
    snapshotArchives = new SnapshotArchives(context, machine, server.imageHost(), keeper);
    Instructions instructions = new Instructions(server.instructionsFile());
    toolchains = new Toolchains(context, images, server.toolchainFolder(), this::workshop);
    environments = new Environments(context);
    ServiceBook book = new ServiceBook(context, environments);
    sandboxes =
        new Sandboxes(
            context,
            machine,
            toolchains,
            keeper,
            instructions,
            book,
            sandbox -> Screens.prepare(context, sandbox));
    reconciler = sandboxes.reconciler();
    rests = sandboxes.rests();
    quota = new DiskQuota(context, machine, rests);
    journal = new Journal(context, new SourceMaps(context));
    logReader = new LogReader(context, journal);
    thumbnails = new Thumbnails(context);
    processes = new Processes(context, sandboxes, keys, server.machineEnv(), journal, thumbnails);
    logs = new Logs(context, sandboxes);
    builds = new Builds(context, sandboxes, processes, logs, blobs);
    workshop = new Workshop(context, machine, sandboxes, processes, keeper);
    files = new SandboxFiles(context, sandboxes, quota);
    watches = new Watches(context, sandboxes);
    Links links = new Links(context, keys);
    artifacts = new Artifacts(context, blobs, sandboxes, links);
    exports = artifacts.exports(files);
    uploads = new Uploads(context, blobs, sandboxes, files, links);
    checkpoints = new Checkpoints(context, machine, sandboxes, keeper, collector);
    templates = new Templates(context, checkpoints, keeper);
    templateBuilds =
        new TemplateBuilds(
            context,
            new TemplateBuilds.Needs(
                templates, new BuildFiles(context, blobs, links), sandboxes, processes, images));
    cells = new Cells(context, sandboxes, processes, artifacts);
    archiver = new Archiver(context, machine, keeper, blobs);
    workspaces = new Workspaces(context, machine.disks(), archiver);
    exposedPorts = new ExposedPorts(context, sandboxes, rests);
    shellSandboxes =
        new ShellSandboxes(context, sandboxes, rests, workspaces, exposedPorts, instructions);
    sessions = new Sessions(sandboxes, processes, new Polls(context, sandboxes));
    devices = new Devices(context, sandboxes, processes);
    services = new Services(context, sandboxes, book, processes.forServices(), journal);
    Authorities authorities = new Authorities(server.imageHost().authorities());
    switchboard = new ApiLine(context, services.switchboard(authorities));
    versions = new Versions(context, sandboxes, checkpoints);
    previews = new Previews(context, book, services.dialer());
    pages = new Pages(context, sandboxes, previews, journal);
    PromptEscort escort = new PromptEscort(context, keys, sandboxes, checkpoints, keeper);
    executions = new Executions(context, sandboxes, processes.forExecutions(), logs, escort);
    prompts = new Prompts(context, sandboxes, executions);
    screens = new Screens(context, sandboxes, artifacts, thumbnails);
    cdp = new Cdp(context, sandboxes, keys, thumbnails);
    liveScreens = new LiveScreens(context, sandboxes, keys, thumbnails);
    projects = new Projects(store, server.clock(), machine.runtime());
    people = People.of(context, keys);
    passes = new Passes(context, people.signIns(), book.urls());
    Outbound outbound = new Outbound(server.settings(), List.of());
    oauth = OAuth.of(context, people.signIns(), outbound, authorities);
    customs = new StoredCustoms(context, new OwnAuthority(server.keyring().authority()));
    handovers =
        Handovers.of(
            context,
            new Handovers.Needs(
                sandboxes,
                services,
                book.urls(),
                screens,
                liveScreens,
                logReader,
                keys,
                links,
                people.signIns(),
                outbound,
                authorities));
    e2b =
        E2b.of(
            context,
            new E2b.Needs(sandboxes, rests, checkpoints, processes, templates, keys, links));
    doctor = new Doctor(server.examiner(), this::health);
    projectSwitch = new ProjectSwitch(context, projects, sandboxes, artifacts, doctor);
    upkeep = new Upkeep(this, context, duties);
    healthCheck = new HealthCheck(machine.images(), upkeep);
  }

  /** Closes what this server left open when it last ended, and begins the background duties. */
  public void start() {
    upkeep.start();
  }

  /** Hands this server's sandboxes and commands to the others. Its process must end next. */
  public void resign() {
    duties.interrupt();
    reconciler.resign();
  }

  public Health health() {
    return healthCheck.run();
  }

  public Settings settings() {
    return context.settings();
  }

  public Keys keys() {
    return keys;
  }

  public Sandboxes sandboxes() {
    return sandboxes;
  }

  public Processes processes() {
    return processes;
  }

  public Logs logs() {
    return logs;
  }

  public Builds builds() {
    return builds;
  }

  public Toolchains toolchains() {
    return toolchains;
  }

  public SandboxFiles files() {
    return files;
  }

  public Watches watches() {
    return watches;
  }

  public Artifacts artifacts() {
    return artifacts;
  }

  public Exports exports() {
    return exports;
  }

  public Uploads uploads() {
    return uploads;
  }

  public Rests rests() {
    return rests;
  }

  public Checkpoints checkpoints() {
    return checkpoints;
  }

  public Templates templates() {
    return templates;
  }

  public TemplateBuilds templateBuilds() {
    return templateBuilds;
  }

  public Cells cells() {
    return cells;
  }

  public Space space() {
    return new Space(context, machine, images);
  }

  public ProjectImages images() {
    return images;
  }

  public SnapshotArchives snapshotArchives() {
    return snapshotArchives;
  }

  public NamedSnapshots snapshots() {
    return snapshots;
  }

  public Workspaces workspaces() {
    return workspaces;
  }

  public Archiver archiver() {
    return archiver;
  }

  public ExposedPorts exposedPorts() {
    return exposedPorts;
  }

  public ShellSandboxes shellSandboxes() {
    return shellSandboxes;
  }

  public Sessions sessions() {
    return sessions;
  }

  public Services services() {
    return services;
  }

  public Switchboard switchboard() {
    return switchboard;
  }

  public Versions versions() {
    return versions;
  }

  public Environments environments() {
    return environments;
  }

  public Devices devices() {
    return devices;
  }

  public Previews previews() {
    return previews;
  }

  public Pages pages() {
    return pages;
  }

  public Executions executions() {
    return executions;
  }

  public Prompts prompts() {
    return prompts;
  }

  public UsageTotals usage() {
    return new UsageTotals(context);
  }

  public Screens screens() {
    return screens;
  }

  public Thumbnails thumbnails() {
    return thumbnails;
  }

  public Cdp cdp() {
    return cdp;
  }

  public LiveScreens liveScreens() {
    return liveScreens;
  }

  public Projects projects() {
    return projects;
  }

  public ProjectSwitch projectSwitch() {
    return projectSwitch;
  }

  public Doctor doctor() {
    return doctor;
  }

  public People people() {
    return people;
  }

  public Passes passes() {
    return passes;
  }

  public Handovers handovers() {
    return handovers;
  }

  public E2b e2b() {
    return e2b;
  }

  public OAuth oauth() {
    return oauth;
  }

  public ProjectSecrets secrets() {
    return new ProjectSecrets(context, sandboxes);
  }

  public Networks networks() {
    return new Networks(context, sandboxes);
  }

  public Customs customs() {
    return customs;
  }

  public Conversations conversations() {
    return new Conversations(context);
  }

  public Balances balances() {
    return sandboxes.balances();
  }

  public AuditLog audit() {
    return new AuditLog(context);
  }

  public Journal journal() {
    return journal;
  }

  public LogReader logReader() {
    return logReader;
  }

  /** Ends the background work. Sandboxes and their commands run on. */
  @Override
  public void close() {
    duties.close();
    exposedPorts.close();
  }

  private Workshop workshop() {
    return workshop;
  }
}
