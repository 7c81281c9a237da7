package dev.cubby.core.http;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.jspecify.annotations.Nullable;

/** The certificate authorities that this machine trusts, read when they are first needed. */
public final class Authorities {
  private final Path file;
  private @Nullable SSLContext context;

  /** {@code file} holds them in PEM. */
  public Authorities(Path file) {
    this.file = file;
  }

  public synchronized SSLContext context() {
    if (context == null) {
      try (InputStream pem = Files.newInputStream(file)) {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
          trusted.setCertificateEntry(Integer.toString(trusted.size()), each);
        }
        context = SSLContexts.custom().loadTrustMaterial(trusted, null).build();
      } catch (IOException | GeneralSecurityException e) {
        throw new IllegalStateException("Cannot read the certificates in " + file, e);
      }
    }
    return context;
  }
}
