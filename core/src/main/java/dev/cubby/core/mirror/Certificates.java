package dev.cubby.core.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.settings.Installation;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * The certificate authorities that this machine trusts. Each is parsed and written afresh, so a
 * private key in the same file is never passed on.
 */
final class Certificates {
  static final String FOLDER = "certificates";

  static final String BUNDLE = "ca-bundle.crt";
  static final String EXTRA_BUNDLE = "ca-extra.crt";
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\\s]+)-----END CERTIFICATE-----");
  private static final List<String> SYSTEM_BUNDLES =
      List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");
  private static final List<String> VARIABLES =
      List.of(
          "SSL_CERT_FILE",
          "CURL_CA_BUNDLE",
          "GIT_SSL_CAINFO",
          "NODE_EXTRA_CA_CERTS",
          "REQUESTS_CA_BUNDLE");

  private final Set<String> all;

  /** Those that the distribution does not ship, so that no image has them. */
  private final Set<String> extra;

  Certificates(Machine machine, List<String> toolsFiles) {
    Set<String> standard =
        read(machine, machine.files("/usr/share/ca-certificates/mozilla", 1, ".*"));
    all = read(machine, SYSTEM_BUNDLES.stream().map(machine::path).toList());
    if (all.isEmpty()) {
      // The bundle stands in for the image's, and some tools do not even start with an empty one.
      all.addAll(ofJdk());
      standard.addAll(all);
    }
    List<Path> files =
        new ArrayList<>(machine.files("/usr/local/share/ca-certificates", 4, ".*\\.crt"));
    VARIABLES.forEach(name -> machine.variable(name).map(machine::path).ifPresent(files::add));
    toolsFiles.forEach(file -> files.add(machine.path(file)));
    all.addAll(read(machine, files));
    extra = new LinkedHashSet<>(all);
    extra.removeAll(standard);
  }

  /** For tools that bring their own list of authorities, and for images that have no links. */
  Map<String, String> sandboxEnv() {
    String folder = Installation.SHARED_IN_SANDBOX + "/";
    return extra.isEmpty()
        ? Map.of()
        : Map.of(
            "SSL_CERT_FILE", folder + BUNDLE,
            "REQUESTS_CA_BUNDLE", folder + BUNDLE,
            "NODE_EXTRA_CA_CERTS", folder + EXTRA_BUNDLE);
  }

  /** Adds one that only sandboxes trust, in PEM. */
  Map<String, String> files(String own) {
    Map<String, String> files = files();
    files.merge(BUNDLE, own, String::concat);
    files.merge(EXTRA_BUNDLE, own, String::concat);
    files.put(fileOf(own), own);
    return files;
  }

  Map<String, String> files() {
    Map<String, String> files = new HashMap<>();
    files.put(BUNDLE, String.join("", all));
    files.put(EXTRA_BUNDLE, String.join("", extra));
    for (String pem : extra) {
      files.put(fileOf(pem), pem);
    }
    return files;
  }

  /** Named by content: a sandbox takes a name that it has seen for a certificate that it has. */
  private static String fileOf(String pem) {
    return "%s/host-%s.crt".formatted(FOLDER, UUID.nameUUIDFromBytes(pem.getBytes(UTF_8)));
  }

  private static Set<String> read(Machine machine, List<Path> files) {
    return files.stream()
        .distinct()
        .flatMap(file -> PEM.matcher(machine.text(file)).results())
        .flatMap(block -> canonical(block.group(1)).stream())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static Optional<String> canonical(String base64) {
    try {
      InputStream encoded = new ByteArrayInputStream(Base64.getMimeDecoder().decode(base64));
      return Optional.of(pem(CertificateFactory.getInstance("X.509").generateCertificate(encoded)));
    } catch (CertificateException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Set<String> ofJdk() {
    try {
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init((KeyStore) null);
      Set<String> pems = new TreeSet<>();
      for (Certificate root :
          ((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()) {
        pems.add(pem(root));
      }
      return pems;
    } catch (GeneralSecurityException e) {
      return Set.of();
    }
  }

  private static String pem(Certificate certificate) throws CertificateException {
    return "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
        .formatted(
            Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded()));
  }
}
