package dev.cubby.core.network;

import dev.cubby.core.settings.TlsIdentity;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The installation's certificate authority. Only its own sandboxes trust it. */
public final class OwnAuthority {
  private static final Duration AUTHORITY_LIFE = Duration.ofDays(30 * 365);
  private static final Duration LEAF_LIFE = Duration.ofDays(7);
  private static final Duration CLOCK_SLACK = Duration.ofDays(1);
  private static final int MAX_REMEMBERED = 256;

  private final TlsIdentity identity;
  private final Map<Issue, SSLContext> issued = new ConcurrentHashMap<>();

  private record Issue(String name, Instant day) {}

  public OwnAuthority(TlsIdentity identity) {
    this.identity = identity;
  }

  /** Makes the certificate and key of a new one. */
  public static TlsIdentity create(String installation, Instant now) {
    try {
      KeyPair keys = newKeys();
      X500Name name = new X500Name("O=Cubby,CN=Cubby gateway " + installation);
      return sign(
          begin(name, name, keys.getPublic(), now, AUTHORITY_LIFE)
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
              .addExtension(
                  Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)),
          keys.getPrivate(),
          keys);
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("Cannot make a certificate authority", e);
    }
  }

  /** Serves TLS as {@code name}. */
  public SSLContext serving(String name, Instant now) {
    if (issued.size() > MAX_REMEMBERED) {
      issued.clear();
    }
    return issued.computeIfAbsent(
        new Issue(name, now.truncatedTo(ChronoUnit.DAYS)),
        issue -> certify(name, issue.day()).context());
  }

  /** With each extension that Python's strict verification demands. */
  private TlsIdentity certify(String name, Instant now) {
    try {
      X509Certificate own = (X509Certificate) identity.chain()[0];
      KeyPair keys = newKeys();
      return sign(
          begin(
                  X500Name.getInstance(own.getSubjectX500Principal().getEncoded()),
                  new X500Name("O=Cubby"),
                  keys.getPublic(),
                  now,
                  LEAF_LIFE)
              .addExtension(
                  Extension.authorityKeyIdentifier,
                  false,
                  new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(own.getPublicKey()))
              .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
              .addExtension(
                  Extension.extendedKeyUsage,
                  false,
                  new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
              .addExtension(
                  Extension.subjectAlternativeName,
                  false,
                  new GeneralNames(new GeneralName(GeneralName.dNSName, name))),
          identity.privateKey(own),
          keys);
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("Cannot make a certificate for " + name, e);
    }
  }

  private static X509v3CertificateBuilder begin(
      X500Name issuer, X500Name subject, PublicKey key, Instant now, Duration life)
      throws GeneralSecurityException, IOException {
    return new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(127, new SecureRandom()),
            Date.from(now.minus(CLOCK_SLACK)),
            Date.from(now.plus(life)),
            subject,
            key)
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
  }

  private static TlsIdentity sign(
      X509v3CertificateBuilder certificate, PrivateKey issuer, KeyPair subject)
      throws IOException, OperatorCreationException {
    return new TlsIdentity(
        pem(
            "CERTIFICATE",
            certificate
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuer))
                .getEncoded()),
        pem("PRIVATE KEY", subject.getPrivate().getEncoded()));
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }

  private static String pem(String label, byte[] der) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der));
  }
}
