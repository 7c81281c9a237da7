package dev.cubby.core.mirror;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Where this machine gets its packages, so that sandboxes get theirs from the same places. Only
 * URLs and certificates are taken from its settings, never credentials.
 */
public final class Mirrors {
  private static final String BUNDLE = Installation.SHARED_IN_SANDBOX + "/" + Certificates.BUNDLE;

  /** The variables with which the tools of any image trust the installation's own authority. */
  public static final Map<String, String> TRUSTING_OWN_AUTHORITY =
      Map.of(
          "SSL_CERT_FILE", BUNDLE,
          "CURL_CA_BUNDLE", BUNDLE,
          "GIT_SSL_CAINFO", BUNDLE,
          "REQUESTS_CA_BUNDLE", BUNDLE,
          "NODE_EXTRA_CA_CERTS", Installation.SHARED_IN_SANDBOX + "/" + Certificates.EXTRA_BUNDLE);

  private final AptSettings apt;
  private final NpmSettings npm;
  private final List<ToolSettings> tools;
  private final Certificates certificates;

  private Mirrors(Machine machine) {
    apt = new AptSettings(machine);
    npm = new NpmSettings(machine);
    PipSettings pip = new PipSettings(machine);
    tools = List.of(apt, npm, pip, new MavenSettings(machine));
    certificates =
        new Certificates(
            machine,
            Stream.concat(npm.certificateFile().stream(), pip.certificateFile().stream()).toList());
  }

  /**
   * Reads the settings of apt, npm, pip and Maven. What cannot be read or understood is passed
   * over, and a tool with no setting counts as set to its default registry.
   *
   * @param root what absolute paths start from: {@code /} for this machine
   * @param home the owner's home folder
   * @param env the owner's variables
   */
  public static Mirrors discover(Path root, Path home, Map<String, String> env) {
    return new Mirrors(new Machine(root, home, env));
  }

  /** The file in which {@link #offer} lists the authorities that this machine trusts. */
  public static Path authorities(Path shared) {
    return shared.resolve(Certificates.BUNDLE);
  }

  /** Each {@code host:port} that sandboxes must be able to reach, in order. */
  public List<String> endpoints() {
    return tools.stream()
        .flatMap(tool -> tool.urls().stream())
        .map(url -> url.fromSandbox().endpoint())
        .distinct()
        .sorted()
        .toList();
  }

  /** The variables that lead tools in a sandbox to what {@link #offer} writes. */
  public Map<String, String> sandboxEnv() {
    Map<String, String> env = new HashMap<>(certificates.sandboxEnv());
    env.putAll(npm.sandboxEnv());
    return Map.copyOf(env);
  }

  /** The URL from which Debian's packages come. */
  public String debianArchive() {
    return apt.archive().toString();
  }

  /**
   * Writes what sandboxes see at {@code /run/cubby/host}, and removes what an earlier call wrote
   * that no longer applies. Sandboxes may be reading: each file is replaced whole, and no folder
   * is.
   */
  public void offer(Path shared, String ownAuthority) {
    write(shared, Url::fromSandbox, certificates.files(ownAuthority));
  }

  /** Writes the same for a program on this machine's own network, such as an image's build. */
  public void offerOnHost(Path folder) {
    write(folder, UnaryOperator.identity(), certificates.files());
  }

  private void write(Path folder, UnaryOperator<Url> view, Map<String, String> trusted) {
    Map<String, String> files = new TreeMap<>(trusted);
    tools.forEach(tool -> files.putAll(tool.files(view)));
    try {
      for (String name : List.of("", "apt", Certificates.FOLDER)) {
        permit(Files.createDirectories(folder.resolve(name)), "rwxr-xr-x");
      }
      for (Map.Entry<String, String> file : files.entrySet()) {
        Path draft = Files.writeString(Files.createTempFile(folder, ".", ""), file.getValue());
        permit(draft, "rw-r--r--");
        Files.move(draft, folder.resolve(file.getKey()), StandardCopyOption.ATOMIC_MOVE);
      }
      for (Path file : optionalFiles(folder)) {
        if (!files.containsKey(folder.relativize(file).toString())) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.INTERNAL,
          "This machine's package settings could not be written to %s: %s.".formatted(folder, e),
          "Check that the folder can be written and its file system has room.",
          e);
    }
  }

  private static List<Path> optionalFiles(Path folder) throws IOException {
    try (Stream<Path> offered = Files.list(folder.resolve(Certificates.FOLDER))) {
      return Stream.concat(offered, Stream.of(folder.resolve(MavenSettings.FILE))).toList();
    }
  }

  private static void permit(Path path, String permissions) throws IOException {
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
  }
}
