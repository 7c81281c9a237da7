package dev.cubby.core.registry;

import dev.cubby.core.egress.Outbound;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.RegistryLogin;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.jspecify.annotations.Nullable;

/** Finds the registry behind a reference. Safe for many threads. */
public final class Registries {
  private static final Address HUB_API = new Address(false, "registry-1.docker.io", -1, "");

  private final Outbound outbound;
  private final Authorities authorities;
  private final Optional<Address> standard;
  private final List<Address> listed;

  /**
   * Reads the settings.
   *
   * @param authorities the certificates that this machine trusts, in PEM
   * @throws CubbyException {@code INVALID} naming a registry that cannot be read
   */
  public Registries(Settings settings, Outbound outbound, Path authorities) {
    this.outbound = outbound;
    this.authorities = new Authorities(authorities);
    this.standard =
        Optional.of(settings.get(Settings.IMAGE_REGISTRY))
            .filter(typed -> !typed.isBlank() && !typed.equalsIgnoreCase("none"))
            .map(typed -> Address.of(Settings.IMAGE_REGISTRY, typed));
    this.listed =
        Stream.concat(
                settings.get(Settings.IMAGE_REGISTRIES).stream()
                    .map(typed -> Address.of(Settings.IMAGE_REGISTRIES, typed)),
                standard.filter(address -> !isHub(address)).stream())
            .toList();
  }

  /** The host and port that names without a registry are pulled from. */
  public Optional<String> standard() {
    return standard.map(address -> Reference.registryName(address.authority()));
  }

  /** Throws what {@link #open} would, as far as the network is not needed to tell. */
  public void check(Reference reference) {
    address(reference);
  }

  /**
   * Prepares to pull.
   *
   * @param byOwner whether the caller may name any registry
   */
  public Repository open(Reference reference, @Nullable RegistryLogin login, boolean byOwner) {
    Address address = address(reference);
    Guard guard = new Guard(outbound, listed);
    Courier courier = new Courier(guard::admit, tls());
    try {
      boolean loopback = byOwner && guard.vouchFor(address.url(false));
      boolean plain =
          guard.isListedAsPlain(address.url(true))
              || (loopback && speaksPlain(courier, address.url(true)));
      return new Repository(
          courier, address.url(plain), address.prefix() + reference.repository(), reference, login);
    } catch (IOException e) {
      courier.close();
      throw Courier.unreachable(address.url(false), e);
    } catch (RuntimeException e) {
      courier.close();
      throw e;
    }
  }

  private Address address(Reference reference) {
    if (!reference.registry().equals(Reference.HUB)) {
      return Address.parse(reference.registry())
          .orElseThrow(() ->
              CubbyException.invalid(
                  "%s is no host and port.".formatted(reference.registry()), "Check the name."));
    }
    return standard
        .map(address -> isHub(address) ? HUB_API : address)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no image \"%s\" here, and this Cubby has no default registry."
                    .formatted(reference),
                "To pull one, write its registry first, as in registry.example/app:v1."));
  }

  private static boolean isHub(Address address) {
    return Reference.registryName(address.authority()).equals(Reference.HUB);
  }

  /** A TLS server answers plain HTTP with 400 or not at all; the other way round may hang. */
  private static boolean speaksPlain(Courier courier, URI plain) {
    try (Reply reply = courier.send("GET", plain, "*/*", _ -> {})) {
      return reply.status() != 400 && Address.isPlain(reply.from());
    } catch (IOException e) {
      return false;
    }
  }

  private TlsSocketStrategy tls() {
    return new DefaultClientTlsStrategy(authorities.context());
  }
}
