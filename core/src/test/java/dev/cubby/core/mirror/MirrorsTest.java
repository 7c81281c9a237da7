package dev.cubby.core.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MirrorsTest {
  private static final String OWN = "the installation's own authority\n";
  @TempDir Path root;
  @TempDir Path shared;
  private final Map<String, String> env = new HashMap<>();

  @Test
  void aToolWithNoSettingCountsAsSetToItsDefault() throws IOException {
    Mirrors mirrors = offer();

    assertThat(mirrors.endpoints())
        .containsExactly(
            "deb.debian.org:80",
            "files.pythonhosted.org:443",
            "pypi.org:443",
            "registry.npmjs.org:443",
            "repo.maven.apache.org:443",
            "repo1.maven.org:443");
    assertThat(mirrors.sandboxEnv()).isEmpty();
    assertThat(offered("apt/debian.sources")).contains("trixie-updates", "trixie-security");
    assertThat(offered("npmrc")).isEmpty();
  }

  @Test
  void findsDebiansArchiveAmongOneLineSources() throws IOException {
    write(
        "etc/apt/sources.list",
        """
        # deb http://commented.test/debian bookworm main
        deb cdrom:[Debian 12]/ bookworm main
        deb [arch=amd64 signed-by=/keys/vendor.gpg] https://vendor.test/debian bookworm main
        deb-src http://source.test/debian bookworm main
        junk
          deb   http://me:secret@Mirror.test:8080/apt/main bookworm main # ours
        deb http://mirror.test:8080/apt/main bookworm-updates main
        deb https://mirror.test/apt/security bookworm-security main
        """);
    write("etc/apt/sources.list.d/old.list.disabled", "deb http://disabled.test/debian sid main");

    assertThat(ownEndpoints())
        .containsExactly("mirror.test:443", "mirror.test:8080", "vendor.test:443");
    assertThat(offered("apt/debian.list")).isEqualTo("http://mirror.test:8080/apt/main\n");
    assertThat(offered("apt/debian-security.list")).isEqualTo("https://mirror.test/apt/security\n");
  }

  @Test
  void readsDeb822SourcesAndTheirMirrorLists() throws IOException {
    write(
        "etc/apt/sources.list.d/debian.sources",
        """
        Enabled: No
        Types: deb
        URIs: http://disabled.test/debian
        Suites: trixie

        types: deb deb-src
        # URIs: http://commented.test/debian
        URIs:
          mirror+file:///etc/apt/mirrors/debian.list
        Suites: trixie
        Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
        """);
    write(
        "etc/apt/mirrors/debian.list",
        "# http://commented.test/\nhttps://one.test/a\tpriority:1\nhttp://two.test/b\n");

    assertThat(ownEndpoints()).containsExactly("one.test:443", "two.test:80");
    assertThat(offered("apt/debian.list")).isEqualTo("https://one.test/a\nhttp://two.test/b\n");
    assertThat(offered("apt/debian.sources")).doesNotContain("security");
  }

  @Test
  void offersDebiansOwnArchiveOnUbuntu() throws IOException {
    write(
        "etc/apt/sources.list",
        """
        deb http://ubuntu.test/ubuntu noble main
        deb http://ubuntu.test/ubuntu noble-updates main
        deb http://ubuntu.test/ubuntu noble-security main
        deb http://vendor.test/debian stable main
        """);

    assertThat(offer().debianArchive()).isEqualTo("http://deb.debian.org/debian");
    assertThat(offered("apt/debian-security.list")).contains("deb.debian.org");
  }

  @Test
  void readsAptsProxiesInEitherNotation() throws IOException {
    write(
        "etc/apt/apt.conf.d/01proxy",
        """
        // Acquire::http::Proxy "http://commented.test";
        Acquire { HTTP { Proxy "http://me:secret@cache.test:3142/"; Proxy::near.test DIRECT; }; };
        Acquire::https::Proxy "http://overridden.test";
        /* Acquire::http::Proxy
           "http://commented.test"; */
        """);
    write("etc/apt/apt.conf.d/02proxy.bak", "Acquire::http::Proxy \"http://backup.test\";");
    write("etc/apt/apt.conf", "Acquire::https::Proxy \"false\";");

    assertThat(ownEndpoints()).containsExactly("cache.test:3142");
    assertThat(offered("apt/apt.conf").lines())
        .containsExactly(
            "acquire::http::proxy \"http://cache.test:3142/\";",
            "acquire::http::proxy::near.test \"DIRECT\";",
            "acquire::https::proxy \"DIRECT\";");
  }

  @Test
  void readsNpmsRegistriesButNotItsTokens() throws IOException {
    write("etc/npmrc", "registry=https://overridden.test/\n@corp:registry=https://scope.test/npm/");
    write(
        "home/.npmrc",
        """
        registry = "https://me:secret@npm.test/all/" ; ours
        ; registry=https://commented.test/
        //npm.test/all/:_authToken=secret
        @variable:registry=https://variable.test/${TOKEN}/
        """);

    assertThat(ownEndpoints()).containsExactly("npm.test:443", "scope.test:443");
    assertThat(offer().endpoints()).doesNotContain("registry.npmjs.org:443");
    assertThat(offered("npmrc"))
        .isEqualTo("@corp:registry=https://scope.test/npm/\nregistry=https://npm.test/all/\n");
    assertThat(offer().sandboxEnv())
        .containsEntry("NPM_CONFIG_GLOBALCONFIG", "/run/cubby/host/npmrc");
  }

  @Test
  void readsPipsIndexes() throws IOException {
    write("etc/pip.conf", "[global]\nindex-url = https://overridden.test/simple");
    write(
        "home/.config/pip/pip.conf",
        """
        [global]
        index_url: http://me:secret@pip.test/simple?token=secret
        extra-index-url =
            https://one.test/simple
            # https://commented.test/simple
            https://two.test/simple
        trusted-host = pip.test unrelated.test
        [search]
        index-url = https://search.test/
        """);

    assertThat(ownEndpoints()).containsExactly("one.test:443", "pip.test:80", "two.test:443");
    assertThat(offered("pip.conf").lines())
        .containsExactly(
            "[global]",
            "index-url = http://pip.test/simple",
            "extra-index-url = https://one.test/simple https://two.test/simple",
            "trusted-host = pip.test");
  }

  @Test
  void variablesWinOverFiles() throws IOException {
    write("home/.npmrc", "registry=https://file.test/");
    write("etc/pip.conf", "[install]\nindex-url = https://file.test/");
    env.put("npm_config_registry", "https://npm.test/");
    env.put("PIP_INDEX_URL", "https://pip.test/");

    assertThat(ownEndpoints()).containsExactly("npm.test:443", "pip.test:443");
  }

  @Test
  void readsMavensMirrorsAndActiveRepositoriesButNotItsServers() throws IOException {
    write(
        "home/.m2/settings.xml",
        """
        <?xml version="1.0"?>
        <settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">
          <servers><server><id>corp</id><password>secret</password></server></servers>
          <mirrors>
            <!-- <mirror><mirrorOf>*</mirrorOf><url>https://commented.test/</url></mirror> -->
            <mirror><mirrorOf>*,!own</mirrorOf><url> https://me:secret@maven.test/all </url></mirror>
            <mirror><mirrorOf>x</mirrorOf><url>http://blocked.test/</url><blocked>true</blocked></mirror>
          </mirrors>
          <profiles>
            <profile><id>on</id><repositories>
              <repository><id>own</id><url>https://own.test/m2</url></repository>
            </repositories></profile>
            <profile><id>off</id><repositories>
              <repository><id>off</id><url>https://off.test/m2</url></repository>
            </repositories></profile>
          </profiles>
          <activeProfiles><activeProfile>on</activeProfile></activeProfiles>
        </settings>
        """);

    assertThat(ownEndpoints()).containsExactly("maven.test:443", "own.test:443");
    assertThat(offer().endpoints()).doesNotContain("repo.maven.apache.org:443");
    assertThat(offered("maven-settings.xml"))
        .contains("<mirrorOf>*,!own</mirrorOf><url>https://maven.test/all</url>")
        .contains("<id>own</id><url>https://own.test/m2</url>")
        .doesNotContain("secret");
  }

  @Test
  void givesAMirrorOnLoopbackANameThatSandboxesCanUse() throws IOException {
    write("home/.npmrc", "registry=http://localhost:4873/");

    assertThat(offer().endpoints()).contains("host.cubby.internal:4873");
    assertThat(offered("npmrc")).isEqualTo("registry=http://host.cubby.internal:4873/\n");
    offer().offerOnHost(shared);
    assertThat(offered("npmrc")).isEqualTo("registry=http://localhost:4873/\n");
  }

  @Test
  void offersCertificatesBeyondTheDistributionsAndNoKeys() throws Exception {
    String standard = certificateAndKey();
    String company = certificateAndKey();
    String forNpm = certificateAndKey();
    write("usr/share/ca-certificates/mozilla/standard.crt", standard);
    write("etc/ssl/certs/ca-certificates.crt", standard + company);
    write("usr/local/share/ca-certificates/corp/root.crt", company);
    write(
        "usr/local/share/ca-certificates/broken.crt",
        "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----");
    write("home/npm.pem", forNpm);
    write("home/.npmrc", "cafile=~/npm.pem");

    assertThat(offer().sandboxEnv())
        .containsEntry("NODE_EXTRA_CA_CERTS", "/run/cubby/host/ca-extra.crt")
        .containsEntry("SSL_CERT_FILE", "/run/cubby/host/ca-bundle.crt");
    assertThat(offered("ca-extra.crt")).isEqualTo(withoutKey(company) + withoutKey(forNpm) + OWN);
    assertThat(offered("ca-bundle.crt")).isEqualTo(withoutKey(standard) + offered("ca-extra.crt"));
    assertThat(shared.resolve("certificates").toFile().list()).hasSize(3);
  }

  @Test
  void aLaterOfferRemovesWhatNoLongerAppliesAndLeavesTheRest() throws Exception {
    Path gateway = Files.createDirectory(shared.resolve("gateway"));
    Path certificate = write("usr/local/share/ca-certificates/root.crt", certificateAndKey());
    Path maven =
        write(
            "etc/maven/settings.xml",
            "<settings><mirrors><mirror><mirrorOf>*</mirrorOf><url>https://maven.test/</url>"
                + "</mirror></mirrors></settings>");
    offer();
    assertThat(Files.getPosixFilePermissions(shared.resolve("maven-settings.xml")))
        .isEqualTo(PosixFilePermissions.fromString("rw-r--r--"));

    Files.delete(certificate);
    Files.delete(maven);
    offer();

    assertThat(shared.resolve("certificates").toFile().listFiles())
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent(OWN));
    assertThat(shared.resolve("maven-settings.xml")).doesNotExist();
    assertThat(gateway).isDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\0\uFFFF<a", "}}}{\"/*", "[\n=\n:", "<!DOCTYPE a SYSTEM \"a\"><a/>"})
  void passesOverJunk(String junk) throws IOException {
    List<String> defaults = offer().endpoints();
    for (String file :
        List.of(
            "etc/apt/sources.list",
            "etc/apt/sources.list.d/a.sources",
            "etc/apt/apt.conf",
            "etc/pip.conf",
            "home/.m2/settings.xml")) {
      write(file, junk.repeat(20_000));
    }
    write("home/.npmrc", "cafile=" + junk + "\nregistry=" + junk);

    assertThat(offer().endpoints()).isEqualTo(defaults);
  }

  @Property(seed = "1")
  void noPasswordSurvivesInAUrl(
      @ForAll @CharRange(from = '!', to = '~') @StringLength(max = 4) String before,
      @ForAll @CharRange(from = '!', to = '~') @StringLength(max = 4) String after) {
    Optional<Url> url = Url.parse("https://me:" + before + "secret" + after + "@mirror.test/a");

    assertThat(url.orElse(Url.of("https://mirror.test/a"))).hasToString("https://mirror.test/a");
  }

  private Mirrors offer() {
    Mirrors mirrors = Mirrors.discover(root, root.resolve("home"), env);
    mirrors.offer(shared, OWN);
    return mirrors;
  }

  private List<String> ownEndpoints() {
    return offer().endpoints().stream().filter(endpoint -> endpoint.contains(".test:")).toList();
  }

  private String offered(String file) throws IOException {
    return Files.readString(shared.resolve(file));
  }

  /** As an editor on Windows would save it. */
  private Path write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    return Files.writeString(root.resolve(file), "\uFEFF" + text.replace("\n", "\r\n"));
  }

  private static String certificateAndKey() throws IOException, InterruptedException {
    Process openssl =
        new ProcessBuilder(
                Words.of("openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout -"))
            .start();
    String pem = new String(openssl.getInputStream().readAllBytes(), UTF_8);
    assertThat(openssl.waitFor()).isZero();
    assertThat(pem).contains("PRIVATE KEY");
    return pem;
  }

  private static String withoutKey(String pem) {
    return pem.substring(pem.indexOf("-----BEGIN CERTIFICATE"));
  }
}
