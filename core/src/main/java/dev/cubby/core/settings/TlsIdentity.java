package dev.cubby.core.settings;

import dev.cubby.core.text.TextFiles;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A certificate chain and its key, in PEM. {@code up} reads them, since the server cannot. */
public record TlsIdentity(String certificates, String key) {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern CERTIFICATE = block("CERTIFICATE");
  private static final Pattern KEY = block("PRIVATE KEY");

  /**
   * Empty if the owner set none.
   *
   * @param data against which a relative path is resolved
   * @throws CubbyException {@code INVALID} unless the server could serve with them
   */
  public static Optional<TlsIdentity> read(Settings settings, Path data) {
    String certificate = settings.get(Settings.TLS_CERTIFICATE);
    String key = settings.get(Settings.TLS_KEY);
    if (certificate.isEmpty() && key.isEmpty()) {
      return Optional.empty();
    }
    boolean https =
        settings
            .get(Settings.PUBLIC_URL)
            .filter(url -> url.getScheme().equals("https"))
            .isPresent();
    if (certificate.isEmpty() || key.isEmpty() || !https) {
      throw CubbyException.invalid(
          "To serve TLS, Cubby needs tls.certificate, tls.key and a public-url that starts with"
              + " https://.",
          "Set all three, with a name that the certificate covers; or set neither tls setting.");
    }
    TlsIdentity identity =
        new TlsIdentity(text(data.resolve(certificate)), text(data.resolve(key)));
    var _ = identity.context();
    return Optional.of(identity);
  }

  public SSLContext context() {
    try {
      Certificate[] chain = chain();
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("cubby", privateKey(chain[0]), new char[0], chain);
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw notAPair();
    }
  }

  @Override
  public String toString() {
    return "a certificate and its key";
  }

  public Certificate[] chain() throws GeneralSecurityException {
    List<Certificate> chain = new ArrayList<>();
    for (Matcher block = CERTIFICATE.matcher(certificates); block.find(); ) {
      chain.add(
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(decode(block))));
    }
    if (chain.isEmpty()) {
      throw CubbyException.invalid(
          "The file of tls.certificate holds no \"BEGIN CERTIFICATE\".",
          "Name the PEM file with the whole chain, such as fullchain.pem.");
    }
    return chain.toArray(Certificate[]::new);
  }

  public PrivateKey privateKey(Certificate leaf) throws GeneralSecurityException {
    Matcher block = KEY.matcher(key);
    if (!block.find()) {
      throw CubbyException.invalid(
          "The file of tls.key holds no \"BEGIN PRIVATE KEY\": it has a password, an older form or"
              + " no key.",
          "Convert it with: openssl pkey -in old.key -out new.key");
    }
    String algorithm = leaf.getPublicKey().getAlgorithm();
    PrivateKey parsed =
        KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(decode(block)));
    Signature proof =
        Signature.getInstance(
            switch (algorithm) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> algorithm;
            });
    proof.initSign(parsed);
    byte[] signature = proof.sign();
    proof.initVerify(leaf.getPublicKey());
    if (!proof.verify(signature)) {
      throw notAPair();
    }
    return parsed;
  }

  private static CubbyException notAPair() {
    return CubbyException.invalid(
        "tls.key is not the key of the first certificate in tls.certificate, or one of them is"
            + " damaged.",
        "Name the two files of one certificate, with the server's own first in its chain.");
  }

  private static String text(Path file) {
    try {
      return TextFiles.read(file, MAX_BYTES);
    } catch (IOException e) {
      throw CubbyException.invalid(
          "Cannot read the TLS file %s.".formatted(file), "Correct tls.certificate or tls.key.");
    }
  }

  private static byte[] decode(Matcher block) {
    return Base64.getMimeDecoder().decode(block.group(1));
  }

  private static Pattern block(String label) {
    return Pattern.compile("-----BEGIN %1$s-----([^-]+)-----END %1$s-----".formatted(label));
  }
}
