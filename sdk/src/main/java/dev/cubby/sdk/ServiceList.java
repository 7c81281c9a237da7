package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sandbox's services, in the order in which they were declared. */
public record ServiceList(
    @Doc("The preview of the first web service.") @Nullable String webUrl,
    @Doc("The preview of the first service.") @Nullable String sceneUrl,
    List<Service> services) {

  /** Throws {@code NOT_FOUND} if there is none of that name. */
  public Service named(String name) {
    return services.stream()
        .filter(service -> service.name().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(() ->
            CubbyException.notFound("There is no service " + name + ".", "List the services."));
  }
}
